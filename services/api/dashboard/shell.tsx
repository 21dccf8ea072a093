import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { call } from "./api.ts";
import { Confirm } from "./parts/dialog.tsx";
import { Notice } from "./parts/notice.tsx";
import { signOut } from "./session.ts";
import { useAction } from "./use-action.ts";
import { useQuery } from "./use-query.ts";

const SECTIONS = { "": "Overview", runs: "Runs", new: "New run", explain: "Explain" };

/** What every page has: the way to the others, the pause, and word of an outage. */
export function Shell({ section, children }: { section: string; children: ComponentChildren }): VNode {
  const pause = useQuery<{ paused: boolean }>("/pause", () => 2000);
  const paused = pause.data?.paused;
  const [resuming, setResuming] = useState(false);
  const action = useAction();
  const flip = (path: string): Promise<unknown> => call("POST", path).finally(pause.reload);
  // Stopping is urgent and harmless, so only resuming asks.
  const toggle = (): unknown => (paused ? setResuming(true) : action.run(() => flip("/pause")));

  return (
    <>
      <header class="top">
        <div class="column">
          <span class="brand">
            <img src="/icon.svg" alt="" /> kubesweep
          </span>
          <nav aria-label="Sections">
            {Object.entries(SECTIONS).map(([name, title]) => (
              <a key={name} href={`#/${name}`} aria-current={name === section ? "page" : undefined}>
                {title}
              </a>
            ))}
            <a href="/queues">Queues</a>
          </nav>
          <div class="buttons">
            <button type="button" class={paused ? "primary" : "stop"} onClick={toggle}>
              {paused ? "Resume" : "Pause"}
            </button>
            <button type="button" class="quiet" onClick={() => action.run(signOut)}>
              Sign out
            </button>
          </div>
        </div>
      </header>
      <main class="column stack">
        {pause.error?.isOutage && <Notice tone="bad">{pause.error.message} This page catches up by itself.</Notice>}
        {action.problem && <Notice tone="bad">{action.problem}</Notice>}
        {paused && (
          <Notice tone="warn">
            <strong>Paused.</strong> Runs still plan, but no worker deletes anything until you resume.
          </Notice>
        )}
        {children}
      </main>
      {resuming && (
        <Confirm title="Resume deleting?" verb="Resume" act={() => flip("/resume")} onClose={() => setResuming(false)}>
          <p>Runs that the pause has held go on, and policies delete again.</p>
        </Confirm>
      )}
    </>
  );
}
