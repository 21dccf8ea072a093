import type { VNode } from "preact";
import type { Overview } from "../../src/contract.ts";
import { grouped } from "../numbers.ts";
import { Badge } from "../parts/badge.tsx";
import { Card } from "../parts/card.tsx";
import { Table } from "../parts/table.tsx";
import { Time } from "../parts/time.tsx";

export function Queues({ queues }: Pick<Overview, "queues">): VNode {
  return (
    <Card title="Queues">
      <Table
        rows={Object.entries(queues)}
        keyOf={([name]) => name}
        empty="No queues."
        columns={[
          { title: "Queue", cell: ([name]) => <a href={`/queues/queue/${name}`}>{name}</a> },
          { title: "Waiting", style: "number", cell: ([, { waiting }]) => grouped(waiting) },
          { title: "Active", style: "number", cell: ([, { active }]) => grouped(active) },
          { title: "Delayed", style: "number", cell: ([, { delayed }]) => grouped(delayed) },
        ]}
      />
    </Card>
  );
}

export function Workers({ workers }: Pick<Overview, "workers">): VNode {
  return (
    <Card title="Workers">
      <Table
        rows={workers}
        keyOf={({ id }) => id}
        empty={
          <>
            No worker is running, so runs wait. Start one with <code>kubesweep worker</code>.
          </>
        }
        columns={[
          {
            title: "Host",
            cell: ({ host, reportOnly }) => (
              <>
                {host} {reportOnly && <Badge word="report only" tone="warn" />}
              </>
            ),
          },
          { title: "Started", cell: ({ startedAt }) => <Time at={startedAt} /> },
          { title: "Jobs", style: "number", cell: ({ active }) => active },
        ]}
      />
    </Card>
  );
}
