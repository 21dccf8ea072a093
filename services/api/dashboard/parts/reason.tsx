import { type Lift, liftAsField } from "@kubesweep/plan/outcome";
import type { VNode } from "preact";

/** Why an object goes or stays, with the policy field that would change that. */
export function Reason({ message, lift }: { message: string; lift?: Lift }): VNode {
  return (
    <>
      {message} {lift && <code title="Add this to the policy to lift the guard">{liftAsField(lift)}</code>}
    </>
  );
}
