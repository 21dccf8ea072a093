import { isSettled, type Report } from "@kubesweep/run";
import { plain, say } from "./text.ts";

const BAR_WIDTH = 24;
const CLEAR_LINE = "\r\x1b[K";

/** Shares the terminal among runs: one line of progress for them all, and a turn each for what else they print. */
export class Screen {
  readonly #reports = new Map<string, Report>();
  #lastTurn: Promise<unknown> | undefined;
  #hidden = false;

  showProgress(report: Report): void {
    if (isSettled(report.state)) this.#reports.delete(report.id);
    else this.#reports.set(report.id, report);
    this.#draw();
  }

  /** While `print` has the terminal, the other runs go on working. */
  inTurn<T>(print: () => Promise<T> | T): Promise<T> {
    const earlier = this.#lastTurn;
    const turn = (async () => {
      await earlier;
      this.#write("");
      this.#hidden = true;
      if (earlier) say();
      try {
        return await print();
      } finally {
        this.#hidden = false;
      }
    })();
    this.#lastTurn = turn.catch(() => undefined);
    return turn;
  }

  #draw(): void {
    const several = this.#reports.size > 1;
    this.#write(
      [...this.#reports.values()]
        .map((report) => `${several ? `${report.cluster}: ` : ""}${describe(report)}`)
        .join("  "),
    );
  }

  #write(text: string): void {
    const { stderr } = process;
    if (stderr.isTTY && !this.#hidden) stderr.write(CLEAR_LINE + plain(text).slice(0, (stderr.columns || 80) - 1));
  }
}

function describe({ state, counts, restores }: Report): string {
  if (restores && state !== "sweeping") return "Reading the backup…";
  if (state !== "sweeping") return counts.planned > 0 ? `Searching… ${counts.planned} found` : "Searching…";
  const done = Math.min(
    counts.planned,
    counts.deleted + counts.gone + counts.failed + (counts.restored ?? 0) + (counts.exists ?? 0),
  );
  const filled = Math.min(BAR_WIDTH, Math.round((BAR_WIDTH * done) / counts.planned));
  return `${restores ? "Restoring" : "Deleting"} ${"█".repeat(filled)}${"░".repeat(BAR_WIDTH - filled)} ${done}/${counts.planned}`;
}
