import { refText } from "@kubesweep/graph/ref";
import type { VNode } from "preact";
import type { Overview } from "../../src/contract.ts";
import { Badge } from "../parts/badge.tsx";
import { Card } from "../parts/card.tsx";
import { Table } from "../parts/table.tsx";
import { Time } from "../parts/time.tsx";
import { runLink, runsLink } from "../route.ts";
import { resultOf } from "../runs/result.ts";

type Policy = Overview["policies"][number];

export function Policies({ policies, isUnknown }: { policies: Policy[]; isUnknown: boolean }): VNode {
  const none = (
    <>
      The cluster has no SweepPolicy or ClusterSweepPolicy yet. Try one as a <a href="#/new">new run</a>.
    </>
  );
  return (
    <Card title="Policies">
      <Table
        rows={policies}
        keyOf={(policy) => refText(policy)}
        empty={isUnknown ? "The policies could not be read." : none}
        columns={[
          { title: "Policy", style: "prose", cell: nameOf },
          { title: "Rule", cell: ({ rule }) => rule },
          { title: "Action", cell: ({ action }) => action },
          { title: "Trigger", cell: ({ trigger }) => <code>{trigger}</code> },
          { title: "Last run", cell: lastRunOf },
          { title: "Next run", cell: nextRunOf },
        ]}
      />
    </Card>
  );
}

function nameOf({ namespace, name, ready }: Policy): VNode {
  const policy = namespace ? `${namespace}/${name}` : name;
  return (
    <>
      <a href={runsLink(policy)}>{policy}</a>
      {ready?.status === "False" && (
        <p class="muted">
          <Badge word={ready.reason} tone="warn" /> {ready.message}
        </p>
      )}
    </>
  );
}

function lastRunOf({ lastRun }: Policy): VNode {
  if (!lastRun) return <span class="muted">never</span>;
  const { id, state, time, counts, gaps } = lastRun;
  const result = resultOf(state, counts, gaps);
  // A triggered run that found nothing is not kept.
  const isKept = counts.planned > 0 || state !== "done";
  return (
    <>
      <Badge word={state} /> {isKept ? <a href={runLink(id)}>{result}</a> : result}{" "}
      <span class="muted">
        · <Time at={time} />
      </span>
    </>
  );
}

function nextRunOf({ nextRunTime, trigger }: Policy): VNode {
  if (nextRunTime) return <Time at={nextRunTime} due />;
  return <span class="muted">{trigger === "watch" ? "on a change" : "none"}</span>;
}

export function Expiring({ expiring }: Pick<Overview, "expiring">): VNode {
  return (
    <Card title="Expires next">
      <Table
        rows={expiring}
        keyOf={({ by, what }) => `${by} ${what}`}
        empty="No watching policy or ConditionalTTL is waiting for anything to expire."
        columns={[
          { title: "When", cell: ({ at }) => <Time at={at} due /> },
          { title: "What", cell: ({ what }) => what },
          { title: "By", style: "prose", cell: ({ by }) => <span class="muted">{by}</span> },
        ]}
      />
    </Card>
  );
}
