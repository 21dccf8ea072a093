import { qualifiedKind } from "@kubesweep/kube/object";
import { ALL_OUTCOMES, type Outcome } from "@kubesweep/plan/outcome";
import { formatDuration } from "@kubesweep/policy/duration";
import { isSettled, type Report, type ReportedObject, stillPlanned } from "@kubesweep/run/report";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { LONGEST_SEARCH } from "../../src/limits.ts";
import { runPath, withQuery } from "../api.ts";
import { grouped } from "../numbers.ts";
import { Badge } from "../parts/badge.tsx";
import { Card } from "../parts/card.tsx";
import { Choice } from "../parts/choice.tsx";
import { Pending } from "../parts/notice.tsx";
import { Pager } from "../parts/pager.tsx";
import { Reason } from "../parts/reason.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { explainLink } from "../route.ts";
import { useQuery } from "../use-query.ts";
import { canRestore } from "./actions.tsx";
import { Restore } from "./restore.tsx";

const PAGE = 50;
const TYPING_MS = 150;

/** The service searches and pages, so the browser holds one page however large the run. */
export function Objects({ report }: { report: Report }): VNode {
  const [view, setView] = useState<{ search?: string; outcome?: Outcome; offset: number }>({ offset: 0 });
  const [typed, setTyped] = useState("");
  const [restoring, restore] = useState<ReportedObject>();
  useEffect(() => {
    if (typed.trim() === (view.search ?? "")) return;
    const timer = setTimeout(() => setView((old) => ({ ...old, search: typed.trim(), offset: 0 })), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);

  const path = withQuery(runPath(report.id), { ...view, limit: PAGE });
  const reading = useQuery<Report>(path, ({ state }) => (isSettled(state) ? undefined : 1000), report.state);
  const { objects, total = 0 } = reading.data ?? {};
  const counts = { ...report.counts, planned: stillPlanned(report) };
  const countOf = (outcome: Outcome): number => counts[outcome] ?? 0;
  const outcomes = ALL_OUTCOMES.filter((outcome) => countOf(outcome) > 0 || outcome === view.outcome);
  const tools = (
    <div class="buttons">
      <Choice
        label="Outcome"
        options={[
          { value: undefined, text: `all ${grouped(report.total)}` },
          ...outcomes.map((value) => ({ value, text: `${value} ${grouped(countOf(value))}` })),
        ]}
        chosen={view.outcome}
        onChoose={(outcome) => setView({ ...view, outcome, offset: 0 })}
      />
      <input
        type="search"
        aria-label="Search objects"
        placeholder="Search names and reasons"
        maxLength={LONGEST_SEARCH}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      />
    </div>
  );
  const none = report.restores ? "This run restored nothing." : "This run found no garbage.";
  const nothing = isSettled(report.state) ? none : "Nothing found yet.";

  return (
    <Card title="Objects" tools={tools}>
      <Pending of={reading} />
      {objects && (
        <Table
          rows={objects}
          columns={columnsOf(report, restore)}
          keyOf={({ uid }) => uid}
          empty={report.total > 0 ? "No object matches." : nothing}
        />
      )}
      <Pager offset={view.offset} size={PAGE} total={total} onTurn={(offset) => setView({ ...view, offset })} />
      {restoring && <Restore runId={report.id} object={restoring} onClose={() => restore(undefined)} />}
    </Card>
  );
}

function columnsOf(report: Report, restore: (object: ReportedObject) => void): Column<ReportedObject>[] {
  const link = ({ namespace, name, ...kind }: ReportedObject): VNode => (
    <a href={explainLink({ kind: qualifiedKind(kind), namespace, name, context: report.cluster })}>
      <span class="muted">{kind.kind}/</span>
      {name}
    </a>
  );
  const age = ({ createdAt }: ReportedObject): string =>
    formatDuration(Date.parse(report.startedAt) - Date.parse(createdAt));
  const undo = (object: ReportedObject): VNode | false =>
    (object.outcome === "deleted" || object.outcome === "cascaded") && (
      <button type="button" class="small" aria-label={`Restore ${object.name}`} onClick={() => restore(object)}>
        Restore
      </button>
    );
  return [
    { title: "Namespace", cell: ({ namespace }) => namespace },
    { title: "Object", style: "prose", cell: link },
    ...(report.restores ? [] : [{ title: "Age", cell: age }]),
    { title: "Outcome", cell: ({ outcome }) => <Badge word={outcome} /> },
    { title: report.restores ? "Note" : "Reason", style: "prose", cell: (object) => <Reason {...object} /> },
    ...(canRestore(report) ? [{ title: "Undo", style: "number" as const, cell: undo }] : []),
  ];
}
