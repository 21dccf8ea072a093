import type { Outcome } from "@kubesweep/plan/outcome";
import { formatDuration } from "@kubesweep/policy/duration";
import { hasEnded, isSettled, type Report } from "@kubesweep/run/report";
import type { VNode } from "preact";
import { runPath, withQuery } from "../api.ts";
import { grouped } from "../numbers.ts";
import { Badge } from "../parts/badge.tsx";
import { Card, Figure } from "../parts/card.tsx";
import { Notice, Notices, Pending } from "../parts/notice.tsx";
import { Page } from "../parts/page.tsx";
import { Table } from "../parts/table.tsx";
import { Time } from "../parts/time.tsx";
import { useQuery } from "../use-query.ts";
import { Actions } from "./actions.tsx";
import { Purpose, RunLink } from "./link.tsx";
import { Objects } from "./objects.tsx";
import { Progress } from "./progress.tsx";
import { State } from "./state.tsx";

type Figures = [name: string, Outcome][];

const OF_SWEEP: Figures = [
  ["Planned", "planned"],
  ["Deleted", "deleted"],
  ["Cascaded", "cascaded"],
  ["Already gone", "gone"],
  ["Kept", "kept"],
  ["Failed", "failed"],
];
const OF_RESTORE: Figures = [
  ["Planned", "planned"],
  ["Restored", "restored"],
  ["Already there", "exists"],
  ["Skipped", "skipped"],
  ["Failed", "failed"],
];

export const summaryPath = (id: string): string => withQuery(runPath(id), { limit: 0 });

export function RunPage({ id }: { id: string }): VNode {
  return (
    <Page title={`Run ${id}`}>
      <Run id={id} />
    </Page>
  );
}

/** One run, followed until it ends. */
export function Run({ id }: { id: string }): VNode {
  const reading = useQuery<Report>(summaryPath(id), ({ state }) => {
    if (!hasEnded(state)) return isSettled(state) ? 1500 : 250;
  });
  const report = reading.error?.status === 404 ? undefined : reading.data;
  return (
    <>
      <Pending of={reading} />
      {report && (
        <>
          <Summary report={report} onChange={reading.reload} />
          {report.stop && <Notice tone={report.state === "failed" ? "bad" : "warn"}>{report.stop.message}</Notice>}
          <Notices
            tone={report.restores?.damaged || report.restores?.endIsLost ? "bad" : "info"}
            texts={report.notes}
          />
          {report.gaps.length > 0 && <Gaps {...report} />}
          {(report.state !== "failed" || report.total > 0) && <Objects report={report} />}
        </>
      )}
    </>
  );
}

function Summary({ report, onChange }: { report: Report; onChange(): void }): VNode {
  const { id, restores, cluster, server, requestedBy, startedAt, finishedAt, counts } = report;
  const tookMs = finishedAt && Date.parse(finishedAt) - Date.parse(startedAt);
  return (
    <section class="card summary" aria-label="Summary">
      <header>
        <div>
          <h2>
            <Purpose report={report} />{" "}
            <span role="status">
              <State report={report} />
            </span>
          </h2>
          <p class="muted">
            <RunLink id={id} />
            {cluster && <span title={server}> on {cluster}</span>}, started <Time at={startedAt} /> for {requestedBy}
            {tookMs ? `, took ${tookMs < 1000 ? `${tookMs}ms` : formatDuration(tookMs)}` : ""}
          </p>
        </div>
        <Actions report={report} onChange={onChange} />
      </header>
      <Progress report={report} />
      <dl class="figures">
        {(restores ? OF_RESTORE : OF_SWEEP).map(([name, outcome]) => (
          <Figure key={name} name={name} value={grouped(counts[outcome] ?? 0)} />
        ))}
      </dl>
    </section>
  );
}

function Gaps({ gaps }: Pick<Report, "gaps">): VNode {
  return (
    <Card title="Gaps" tools={<span class="muted">Not searched, so garbage may be left there.</span>}>
      <Table
        rows={gaps}
        keyOf={({ message }) => message}
        empty="None."
        columns={[
          { title: "API group", cell: ({ group }) => group || "core" },
          { title: "Kind", cell: ({ kind }) => kind || "all" },
          { title: "Why", cell: ({ reason }) => <Badge word={reason} tone="warn" /> },
          { title: "Message", style: "prose", cell: ({ message }) => message },
        ]}
      />
    </Card>
  );
}
