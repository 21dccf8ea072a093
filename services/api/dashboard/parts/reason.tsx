import type { VNode } from "preact";

/** Why an object goes or stays, with the flag that would change that. */
export function Reason({ message, liftedBy }: { message: string; liftedBy?: string }): VNode {
  return (
    <>
      {message} {liftedBy && <code title="Lifts this guard">{liftedBy}</code>}
    </>
  );
}
