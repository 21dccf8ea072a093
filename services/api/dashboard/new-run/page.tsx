import type { Report, Submission } from "@kubesweep/run";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { call, runPath } from "../api.ts";
import { Card } from "../parts/card.tsx";
import { Choice } from "../parts/choice.tsx";
import { Notice } from "../parts/notice.tsx";
import { Page } from "../parts/page.tsx";
import { awaitsApproval } from "../runs/actions.tsx";
import { Run, summaryPath } from "../runs/run.tsx";
import { useAction } from "../use-action.ts";
import { EXAMPLES } from "./examples.ts";

const DRAFT = "draft";
const OPTIONS = Object.entries(EXAMPLES).map(([text, value]) => ({ text, value }));

/** A preview is a real run, held for approval whatever the policy's own action: what is approved is what was shown. */
export function NewRunPage(): VNode {
  const [text, setText] = useState(sessionStorage.getItem(DRAFT) ?? EXAMPLES["By label"]);
  const [preview, setPreview] = useState<{ text: string; ids: string[] }>();
  const { run, busy, problem } = useAction();
  const edit = (next: string): void => {
    setText(next);
    sessionStorage.setItem(DRAFT, next);
  };
  const plan = (): Promise<void> =>
    run(async () => {
      const headers = { "x-requested-by": "dashboard" };
      const { ids } = await call<Submission>("POST", "/runs?action=approve", { body: text, headers });
      setPreview({ text, ids });
      await Promise.allSettled(preview?.ids.map(withdraw) ?? []);
    });

  return (
    <Page title="New run" lead="Paste a policy, or just its spec. Nothing is deleted until you approve the plan.">
      <Card title="Policy" tools={<Choice label="Examples" options={OPTIONS} chosen={text} onChoose={edit} />}>
        <textarea
          aria-label="Policy as YAML or JSON"
          rows={Math.min(24, Math.max(7, text.split("\n").length))}
          spellcheck={false}
          autocapitalize="off"
          value={text}
          onInput={({ currentTarget }) => edit(currentTarget.value)}
          onKeyDown={({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && plan()}
        />
        <footer>
          <span class="muted">YAML or JSON. Ctrl+Enter previews.</span>
          <button type="button" class="primary" aria-busy={busy} onClick={plan}>
            Preview the plan
          </button>
        </footer>
      </Card>
      {problem && <Notice tone="bad">{problem}</Notice>}
      {preview && preview.text !== text && (
        <Notice tone="warn">
          The run below was planned before your last edit. Preview again to plan the new text.
        </Notice>
      )}
      {preview?.ids.map((id) => (
        <Run key={id} id={id} />
      ))}
    </Page>
  );
}

/** So that a plan which its author has replaced doesn't wait for someone else to approve it. */
async function withdraw(id: string): Promise<void> {
  if (awaitsApproval(await call<Report>("GET", summaryPath(id)))) await call("POST", `${runPath(id)}/cancel`);
}
