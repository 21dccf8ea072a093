import { isSettled, type Report } from "@kubesweep/run/report";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { MOST_RUNS_LISTED } from "../../src/limits.ts";
import { withQuery } from "../api.ts";
import { Badge } from "../parts/badge.tsx";
import { Pending } from "../parts/notice.tsx";
import { Page } from "../parts/page.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { Time } from "../parts/time.tsx";
import { runLink } from "../route.ts";
import { useQuery } from "../use-query.ts";
import { Progress } from "./progress.tsx";
import { resultOf } from "./result.ts";

const AT_A_TIME = 50;

const COLUMNS: Column<Report>[] = [
  {
    title: "Run",
    cell: ({ id }) => (
      <a class="id" href={runLink(id)}>
        {id}
      </a>
    ),
  },
  { title: "Policy", cell: ({ policy }) => policy },
  { title: "Cluster", cell: ({ cluster }) => cluster },
  { title: "State", cell: ({ state }) => <Badge word={state} /> },
  {
    title: "Objects",
    cell: (report) => (
      <>
        {resultOf(report.state, report.counts, report.gaps.length)}
        <Progress report={report} />
      </>
    ),
  },
  { title: "Started", cell: ({ startedAt }) => <Time at={startedAt} /> },
  { title: "For", style: "prose", cell: ({ requestedBy }) => <span class="muted">{requestedBy}</span> },
];

export function RunsPage({ policy }: { policy?: string }): VNode {
  const [limit, setLimit] = useState(AT_A_TIME);
  const reading = useQuery<Report[]>(withQuery("/runs", { policy, limit }), (runs) =>
    runs.every(({ state }) => isSettled(state)) ? 2000 : 500,
  );
  const none = (
    <>
      No run is on record. <a href="#/new">Start one</a>.
    </>
  );
  return (
    <Page title={policy ? `Runs of ${policy}` : "Runs"} lead="Newest first. A policy's last 20 are kept for 7 days.">
      <Pending of={reading} />
      {reading.data && (
        <div class="card">
          <Table rows={reading.data} columns={COLUMNS} keyOf={({ id }) => id} empty={none} />
          {reading.data.length >= limit && limit < MOST_RUNS_LISTED && (
            <footer>
              <button type="button" onClick={() => setLimit(limit + AT_A_TIME)}>
                Show older runs
              </button>
            </footer>
          )}
        </div>
      )}
    </Page>
  );
}
