import { hasEnded, type Report, stillPlanned, withCascades } from "@kubesweep/run/report";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { call, runPath } from "../api.ts";
import { counted } from "../numbers.ts";
import { Confirm } from "../parts/dialog.tsx";
import { Notice, Notices } from "../parts/notice.tsx";
import { Restore } from "./restore.tsx";

type Verb = "approve" | "cancel" | "restore";

/** A run that the pause holds has its consent already, and waits only for Resume. */
export function awaitsApproval({ state, stop }: Report): boolean {
  return state === "held" && stop?.reason !== "paused";
}

export function canRestore({ state, backedUp, counts }: Report): boolean {
  return hasEnded(state) && backedUp && counts.deleted > 0;
}

export function Actions({ report, onChange }: { report: Report; onChange(): void }): VNode {
  const { id, cluster, server, state, stop, notes, backedUp, counts, restores } = report;
  const [asking, ask] = useState<Verb>();
  const close = (): void => ask(undefined);
  const send = (verb: Verb) => (): Promise<unknown> => call("POST", `${runPath(id)}/${verb}`).finally(onChange);
  const objects = counted(stillPlanned(report), "object");
  const button = (verb: Verb, text: string, style?: string): VNode => (
    <button type="button" class={style} onClick={() => ask(verb)}>
      {text}
    </button>
  );

  return (
    <div class="buttons">
      {awaitsApproval(report) && button("approve", "Approve", "primary")}
      {!hasEnded(state) && button("cancel", "Cancel")}
      {canRestore(report) && button("restore", "Restore all")}
      {asking === "approve" && (
        <Confirm
          title={`Delete ${withCascades(stillPlanned(report), counts.cascaded, counted)}?`}
          verb={`Delete ${objects}`}
          act={send("approve")}
          onClose={close}
        >
          <p>
            From <strong>{cluster}</strong> ({server}).{" "}
            {backedUp ? "They are backed up first." : <strong>There will be no backup.</strong>}
          </p>
          {stop && stop.reason !== "consent" && <Notice tone="warn">This overrides a limit. {stop.message}</Notice>}
          <Notices tone="info" texts={notes} />
        </Confirm>
      )}
      {asking === "cancel" && (
        <Confirm title="Cancel this run?" verb="Cancel the run" act={send("cancel")} onClose={close}>
          <p>
            {restores
              ? "What is already back stays. Restore again to bring back the rest."
              : "It deletes nothing more, and can't be continued."}
          </p>
        </Confirm>
      )}
      {asking === "restore" && <Restore runId={id} onClose={close} />}
    </div>
  );
}
