import { createContext, Script } from "node:vm";

/** Expressions come from tenants and run on a worker's only thread. */
export const LIMITS = {
  /** Characters of source. */
  length: 4096,
  /** Levels in the parsed tree; each `&&` or `+` in a chain is one. */
  depth: 250,
  /** Milliseconds for one evaluation. */
  evaluationMs: 1000,
  /** Milliseconds after which a batch starts no more evaluations, plus one for each that it holds. */
  batchMs: 1500,
  /** Characters, bytes and list elements that one evaluation may build. */
  built: 16_000_000,
} as const;

const context = createContext({ work: undefined });
const script = new Script("work()");

/** Runs synchronous work and says whether it finished. Each call starts a watchdog thread, so give it many steps. */
export function finishesWithin(ms: number, work: () => void): boolean {
  context.work = work;
  try {
    script.runInContext(context, { timeout: ms });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return false;
    throw error;
  } finally {
    context.work = undefined;
  }
}
