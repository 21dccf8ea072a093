import type { VNode } from "preact";
import type { Overview } from "../../src/contract.ts";
import { counted, grouped } from "../numbers.ts";
import { Figure } from "../parts/card.tsx";
import { Notices, Pending } from "../parts/notice.tsx";
import { Page } from "../parts/page.tsx";
import { useQuery } from "../use-query.ts";
import { DeletesChart } from "./chart.tsx";
import { Expiring, Policies } from "./policies.tsx";
import { Queues, Workers } from "./workers.tsx";

export function OverviewPage(): VNode {
  const reading = useQuery<Overview>("/overview", () => 2000);
  const { data } = reading;
  return (
    <Page title="Overview">
      <Pending of={reading} />
      {data && (
        <>
          <Notices tone="warn" texts={data.notes} />
          <Totals {...data} />
          <div class="split">
            <DeletesChart deletes={data.deletes} />
            <Queues queues={data.queues} />
          </div>
          <Policies policies={data.policies} isUnknown={data.notes.length > 0} />
          <div class="split">
            <Expiring expiring={data.expiring} />
            <Workers workers={data.workers} />
          </div>
        </>
      )}
    </Page>
  );
}

function Totals({ deletes, policies, queues, workers }: Overview): VNode {
  const deleted = deletes.reduce((sum, { count }) => sum + count, 0);
  const waiting = Object.values(queues).reduce((sum, depth) => sum + depth.waiting, 0);
  const troubled = policies.filter(({ ready }) => ready?.status === "False").length;
  const inHand = workers.reduce((sum, { active }) => sum + active, 0);
  return (
    <dl class="card figures">
      <Figure name="Deleted" value={grouped(deleted)} detail="in 24 hours" />
      <Figure name="Policies" value={grouped(policies.length)} detail={troubled > 0 ? `${troubled} not ready` : ""} />
      <Figure name="Jobs waiting" value={grouped(waiting)} />
      <Figure name="Live workers" value={grouped(workers.length)} detail={`${counted(inHand, "job")} in hand`} />
    </dl>
  );
}
