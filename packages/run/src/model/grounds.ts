import { type Entry, liftAsFlag } from "@kubesweep/plan";
import type { Grounds } from "./answers.ts";

/** An entry's reason as a report and an explanation give it. */
export function groundsOf({ reason, message, consequences, lift }: Entry): Grounds {
  return {
    reason,
    message: consequences ? `${message}; ${consequences}` : message,
    lift,
    liftedBy: lift && liftAsFlag(lift),
  };
}
