import { formatDuration } from "@kubesweep/policy/duration";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";

/** `3m ago` or `in 2h`, kept current. What is `due` reads `now` once its time has come. */
export function Time({ at, due = false }: { at: string; due?: boolean }): VNode {
  const [, tick] = useState(0);
  const ahead = Date.parse(at) - Date.now();
  useEffect(() => {
    const timer = setTimeout(() => tick(Date.now()), Math.abs(ahead) < 90_000 ? 1000 : 30_000);
    return () => clearTimeout(timer);
  });
  const past = due ? "now" : `${formatDuration(-ahead)} ago`;
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {due && ahead > 0 ? `in ${formatDuration(ahead)}` : past}
    </time>
  );
}
