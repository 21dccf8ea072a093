import { type ObjectRef, refText } from "@kubesweep/graph/ref";
import { qualifiedKind } from "@kubesweep/kube/object";
import type { Restoration, RestoredObject } from "@kubesweep/run";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { call, runPath } from "../api.ts";
import { counted, grouped } from "../numbers.ts";
import { Badge } from "../parts/badge.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Notice } from "../parts/notice.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { useAction } from "../use-action.ts";

const SHOWN = 100;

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

/** Shows what a restore would create, and creates it when asked to. */
export function Restore({ runId, object, onClose }: Props): VNode {
  const [answer, setAnswer] = useState<Restoration & { dryRun: boolean }>();
  const { run, busy, problem } = useAction();
  const restore = (dryRun: boolean): Promise<void> =>
    run(async () => {
      const objects = object && [refText({ ...object, kind: qualifiedKind(object) })];
      const body = JSON.stringify({ objects, dryRun });
      setAnswer({ ...(await call<Restoration>("POST", `${runPath(runId)}/restore`, { body })), dryRun });
    });
  useEffect(() => void restore(true), []);

  const planned = answer?.counts.planned ?? 0;
  const proceed = planned > 0 && (
    <button type="button" class="primary" aria-busy={busy} onClick={() => restore(false)}>
      Restore {counted(planned, "object")}
    </button>
  );
  return (
    <Dialog title={`Restore from run ${runId}`} dismiss="Close" proceed={proceed} onClose={onClose}>
      {answer ? <Outcomes {...answer} /> : !problem && <p class="empty">Reading the backup…</p>}
      {problem && <Notice tone="bad">{problem}</Notice>}
    </Dialog>
  );
}

function Outcomes({ cluster, counts, objects, damaged, dryRun }: Restoration & { dryRun: boolean }): VNode {
  const { planned, restored, exists, failed } = counts;
  const failuresFirst = objects.toSorted((a, b) => Number(b.outcome === "failed") - Number(a.outcome === "failed"));
  return (
    <>
      <Notice tone={failed > 0 ? "warn" : dryRun ? "info" : "good"}>
        {dryRun ? `Would restore ${counted(planned, "object")}` : `Restored ${counted(restored, "object")}`} on{" "}
        {cluster}.{exists > 0 && ` ${grouped(exists)} already there, and left as found.`}
        {failed > 0 && ` ${grouped(failed)} failed.`}
        {planned + restored > 0 && " No policy takes a restored object for a day."}
      </Notice>
      {damaged > 0 && (
        <Notice tone="bad">
          {counted(damaged, "part")} of the backup can't be read, so some objects are missing here.
        </Notice>
      )}
      <Table rows={failuresFirst.slice(0, SHOWN)} columns={COLUMNS} keyOf={({ uid }) => uid} empty="No objects." />
      {objects.length > SHOWN && <p class="muted">And {grouped(objects.length - SHOWN)} more.</p>}
    </>
  );
}
