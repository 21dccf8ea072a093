import { refText } from "@kubesweep/graph/ref";
import type { Explanation, Forecast, PastDeletion } from "@kubesweep/run";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Badge } from "../parts/badge.tsx";
import { Card } from "../parts/card.tsx";
import { Notices } from "../parts/notice.tsx";
import { Reason } from "../parts/reason.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { Time } from "../parts/time.tsx";
import { RunLink } from "../runs/link.tsx";
import { Restore } from "../runs/restore.tsx";

const VERBS = { delete: "deletes it", approve: "asks to delete it", report: "reports it" };

const COLUMNS: Column<Forecast>[] = [
  { title: "By", cell: ({ by }) => by },
  {
    title: "Verdict",
    cell: ({ verdict, action }) =>
      verdict === "keeps" ? (
        <Badge word="keeps it" />
      ) : (
        <Badge word={action ? VERBS[action] : "would take it"} tone="warn" />
      ),
  },
  {
    title: "When",
    cell: ({ verdict, at, action }) =>
      verdict === "takes" && (at ? <Time at={at} due /> : action ? "at its next run" : "now"),
  },
  { title: "Reason", style: "prose", cell: (claim) => <Reason {...claim} /> },
];

export function Answer({ answer, onChange }: { answer: Explanation; onChange(): void }): VNode {
  const { object, cluster, live, terminating, deletion, notes } = answer;
  const standing = (
    <span class="muted" role="status">
      {terminating ? (
        <Badge word="terminating" tone="warn" />
      ) : (
        <Badge word={live ? "live" : deletion ? "deleted" : "not found"} tone={live ? "good" : "plain"} />
      )}{" "}
      on {cluster}
    </span>
  );
  return (
    <>
      <Card title={refText(object)} tools={standing}>
        {terminating && (
          <p class="empty">
            Being deleted since <Time at={terminating.since} />: {terminating.message}
          </p>
        )}
        {live && !terminating && <Living {...answer} />}
        {!live && deletion && <Deleted object={object} deletion={deletion} onChange={onChange} />}
        {!live && !deletion && <p class="empty">It doesn't exist, and no run on record deleted it.</p>}
      </Card>
      <Notices tone="warn" texts={notes} />
    </>
  );
}

function Living({ claims, guard }: Explanation): VNode {
  return (
    <>
      <Table
        rows={claims}
        columns={COLUMNS}
        keyOf={({ by }) => by}
        empty="No policy or ConditionalTTL would take it."
      />
      <footer>
        {guard ? (
          <p>
            Unless a run lifts it, the guard <strong>{guard.reason}</strong> keeps it: <Reason {...guard} />
          </p>
        ) : (
          <p>No guard would keep it from a run that selected it.</p>
        )}
      </footer>
    </>
  );
}

interface DeletedProps {
  object: Explanation["object"];
  deletion: PastDeletion;
  onChange(): void;
}

function Deleted({ object, deletion, onChange }: DeletedProps): VNode {
  const { runId, policy, requestedBy, at, message, undo } = deletion;
  const [restoring, setRestoring] = useState(false);
  const close = (): void => {
    setRestoring(false);
    onChange();
  };
  return (
    <footer>
      <p>
        Deleted <Time at={at} /> by run <RunLink id={runId} />, policy <strong>{policy}</strong>, for {requestedBy}:{" "}
        {message}. {!undo && "There is no backup of it."}
      </p>
      {undo && (
        <button type="button" onClick={() => setRestoring(true)}>
          Restore
        </button>
      )}
      {restoring && <Restore runId={runId} object={object} onClose={close} />}
    </footer>
  );
}
