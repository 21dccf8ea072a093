import { type ObjectRef, refText } from "@kubesweep/graph/ref";
import { qualifiedKind } from "@kubesweep/kube/object";
import type { Restoration, RestoredObject, Submission } from "@kubesweep/run";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { call, runPath } from "../api.ts";
import { counted, grouped } from "../numbers.ts";
import { Badge } from "../parts/badge.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Notice, Notices } from "../parts/notice.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { runLink } from "../route.ts";
import { useAction } from "../use-action.ts";

const SHOWN = 100;
/** What will not come back is listed first, so that a long plan can't hide it. */
const ORDER: RestoredObject["outcome"][] = ["failed", "skipped", "planned", "exists"];

const COLUMNS: Column<RestoredObject>[] = [
  { title: "Object", style: "prose", cell: refText },
  { title: "Outcome", cell: ({ outcome }) => <Badge word={outcome} /> },
  { title: "Note", style: "prose", cell: ({ message }) => message },
];

interface Props {
  runId: string;
  /** Everything that the run deleted, if omitted. */
  object?: Omit<ObjectRef, "uid">;
  onClose(): void;
}

/** Shows what a restore would create. When asked to, starts it as a run and goes to that run's page. */
export function Restore({ runId, object, onClose }: Props): VNode {
  const [preview, setPreview] = useState<Restoration>();
  const { run, busy, problem } = useAction();
  const objects = object && [refText({ ...object, kind: qualifiedKind(object) })];
  function post<T>(options: object): Promise<T> {
    return call("POST", `${runPath(runId)}/restore`, { body: JSON.stringify({ objects, ...options }) });
  }
  useEffect(() => void run(() => post<Restoration>({ dryRun: true }).then(setPreview)), []);
  async function start(): Promise<void> {
    const { id } = await post<Submission>({ wait: false });
    onClose();
    location.hash = runLink(id);
  }

  const planned = preview?.counts.planned ?? 0;
  const proceed = planned > 0 && (
    <button type="button" class="primary" aria-busy={busy} onClick={() => run(start)}>
      Restore {counted(planned, "object")}
    </button>
  );
  return (
    <Dialog title={`Restore from run ${runId}`} dismiss="Close" proceed={proceed} onClose={onClose}>
      {preview ? <Preview {...preview} /> : !problem && <p class="empty">Reading the backup…</p>}
      {problem && <Notice tone="bad">{problem}</Notice>}
    </Dialog>
  );
}

function Preview({ cluster, counts, objects, damaged, endIsLost, notes }: Restoration): VNode {
  const { planned, exists, skipped, failed } = counts;
  const rows = objects.toSorted((a, b) => ORDER.indexOf(a.outcome) - ORDER.indexOf(b.outcome)).slice(0, SHOWN);
  return (
    <>
      <Notice tone={failed > 0 ? "warn" : "info"}>
        Would restore {counted(planned, "object")} on {cluster}.
        {exists > 0 && ` ${grouped(exists)} already there, and left as found.`}
        {skipped > 0 && ` ${grouped(skipped)} skipped.`}
        {failed > 0 && ` ${grouped(failed)} would fail.`}
        {planned > 0 && " No policy takes a restored object for a day."}
      </Notice>
      <Notices tone={damaged > 0 || endIsLost ? "bad" : "info"} texts={notes} />
      <Table rows={rows} columns={COLUMNS} keyOf={({ uid }) => uid} empty="No objects." />
      {objects.length > SHOWN && <p class="muted">And {grouped(objects.length - SHOWN)} more.</p>}
    </>
  );
}
