import { isSettled, type Report } from "@kubesweep/run/report";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { MOST_RUNS_LISTED } from "../../src/limits.ts";
import { withQuery } from "../api.ts";
import { Pending } from "../parts/notice.tsx";
import { Page } from "../parts/page.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { Time } from "../parts/time.tsx";
import { useQuery } from "../use-query.ts";
import { Purpose, RunLink } from "./link.tsx";
import { Progress } from "./progress.tsx";
import { resultOf } from "./result.ts";
import { State } from "./state.tsx";

const AT_A_TIME = 50;

const COLUMNS: Column<Report>[] = [
  { title: "Run", cell: ({ id }) => <RunLink id={id} /> },
  { title: "Policy", cell: (report) => <Purpose report={report} /> },
  { title: "Cluster", cell: ({ cluster }) => cluster },
  { title: "State", cell: (report) => <State report={report} /> },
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
