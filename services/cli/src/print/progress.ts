import type { Report } from "@kubesweep/engine";
import { plain } from "./text.ts";

const BAR_WIDTH = 24;
const CLEAR_LINE = "\r\x1b[K";

/** One line on a terminal, for all the runs under way. Elsewhere it prints nothing. */
export class Progress {
  readonly #reports = new Map<string, Report>();
  #hidden = false;

  update(report: Report): void {
    if (["discovering", "marking", "sweeping"].includes(report.state)) this.#reports.set(report.id, report);
    else this.#reports.delete(report.id);
    this.#draw();
  }

  /** Clears the line, and keeps it clear while `print` has the terminal. */
  async aside<T>(print: () => Promise<T> | T): Promise<T> {
    this.#write("");
    this.#hidden = true;
    try {
      return await print();
    } finally {
      this.#hidden = false;
    }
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

function describe({ state, counts }: Report): string {
  if (state !== "sweeping") return counts.planned > 0 ? `Searching… ${counts.planned} found` : "Searching…";
  const done = counts.deleted + counts.gone + counts.failed;
  const filled = Math.min(BAR_WIDTH, Math.round((BAR_WIDTH * done) / counts.planned));
  return `Deleting ${"█".repeat(filled)}${"░".repeat(BAR_WIDTH - filled)} ${done}/${counts.planned}`;
}
