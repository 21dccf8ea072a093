export type Figures = Record<string, number | undefined>;

/** Each makes one run from scratch, checks its result, and returns what it measured. */
export type Contenders = Record<string, () => Promise<Figures>>;

/** Runs the contenders in turn, every other round backwards, so that a drift in the machine favours none. */
export async function alternate(contenders: Contenders, rounds: number): Promise<Record<string, Figures>> {
  const names = Object.keys(contenders);
  const runs: Record<string, Figures[]> = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 1; round <= rounds; round++) {
    for (const name of round % 2 ? names : names.toReversed()) {
      const figures = await contenders[name]();
      runs[name].push(figures);
      const shown = Object.entries(figures).map(([figure, value]) => `${figure} ${value?.toFixed(2) ?? "-"}`);
      console.error(`  round ${round}, ${name}: ${shown.join(", ")}`);
    }
  }
  return Object.fromEntries(names.map((name) => [name, medians(runs[name])]));
}

function medians(runs: Figures[]): Figures {
  return Object.fromEntries(Object.keys(runs[0]).map((figure) => [figure, median(runs.map((run) => run[figure]))]));
}

function median(values: (number | undefined)[]): number | undefined {
  const sorted = values.filter((value) => value !== undefined).sort((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return sorted.length > 0 ? (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2 : undefined;
}
