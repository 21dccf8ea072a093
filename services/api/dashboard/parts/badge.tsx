import type { Outcome } from "@kubesweep/plan";
import type { RestoredObject, RunState } from "@kubesweep/run";
import type { VNode } from "preact";
import type { Tone } from "./notice.tsx";

const TONES: Record<string, Tone> = {
  discovering: "info",
  marking: "info",
  sweeping: "info",
  held: "warn",
  done: "good",
  cancelled: "plain",
  failed: "bad",
  planned: "info",
  deleted: "good",
  gone: "plain",
  cascaded: "warn",
  kept: "plain",
  restored: "good",
  exists: "plain",
  skipped: "plain",
} satisfies Record<RunState | Outcome | RestoredObject["outcome"], Tone>;

/** States and outcomes have their own tone. */
export function Badge({ word, tone = TONES[word] ?? "plain" }: { word: string; tone?: Tone }): VNode {
  return <span class={`badge ${tone}`}>{word}</span>;
}
