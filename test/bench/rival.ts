import type { Figures } from "./rounds.ts";
import type { Row } from "./table.ts";

/** The times of the contenders `kubectl` and `cli`, and their ratio. */
export function againstKubectl(prefix: string, { kubectl, cli }: Record<string, Figures>, atLeast: number): Row[] {
  const timed = (name: string, figures?: Figures) => ({
    name: prefix + name,
    value: figures?.seconds,
    unit: "s",
    note: figures?.peakMb ? `peak ${Math.round(figures.peakMb)} MB` : undefined,
  });
  const ratio = { name: `${prefix}cli`, value: kubectl?.seconds / cli?.seconds, unit: "× kubectl's speed", atLeast };
  return [timed("kubectl", kubectl), timed("cli", cli), ratio];
}
