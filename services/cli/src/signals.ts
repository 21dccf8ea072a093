import { EXIT } from "./exit-codes.ts";

/** Aborts on the first Ctrl-C or SIGTERM, so that work can stop cleanly. A second one ends the process. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => (controller.signal.aborted ? process.exit(EXIT.interrupted) : controller.abort()));
  }
  return controller.signal;
}
