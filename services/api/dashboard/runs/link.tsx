import type { Report } from "@kubesweep/run/report";
import type { VNode } from "preact";
import { runLink } from "../route.ts";

export function RunLink({ id }: { id: string }): VNode {
  return (
    <a class="id" href={runLink(id)}>
      {id}
    </a>
  );
}

/** The run's policy, or the run that it restores. */
export function Purpose({ report: { policy, restores } }: { report: Report }): VNode {
  return (
    <span>
      {policy}
      {restores && (
        <>
          {" "}
          of <RunLink id={restores.id} />
        </>
      )}
    </span>
  );
}
