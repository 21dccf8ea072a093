import type { ComponentChildren, VNode } from "preact";
import type { Reading } from "../use-query.ts";

export type Tone = "good" | "warn" | "bad" | "info" | "plain";

export function Notice({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      {children}
    </div>
  );
}

export function Notices({ tone, texts }: { tone: Tone; texts: string[] }): VNode {
  return (
    <>
      {texts.map((text) => (
        <Notice key={text} tone={tone}>
          {text}
        </Notice>
      ))}
    </>
  );
}

/** What stands in for a reading that has no answer yet, or has failed. */
export function Pending({ of: { data, error } }: { of: Reading<unknown> }): VNode | null {
  if (error && !error.isOutage) return <Notice tone="bad">{error.message}</Notice>;
  return data ? null : <p class="empty">{error ? `Waiting. ${error.message}` : "Loading…"}</p>;
}
