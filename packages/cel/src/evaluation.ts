import { LIMITS } from "./limits.ts";

// Evaluation is synchronous and the library passes its functions no context, so the one in progress is kept here.
let built = 0;
let refusal: string | undefined;

export function beginEvaluation(): void {
  built = 0;
  refusal = undefined;
}

/** Fails the evaluation for good. An ordinary CEL error can be absorbed by `||`, `&&`, `all` or `exists`. */
export function refuse(reason: string): never {
  refusal ??= reason;
  throw new Error(reason);
}

/** Why the latest evaluation was refused, if it was. */
export function whyRefused(): string | undefined {
  return refusal;
}

/** A string that is doubled thirty times would exhaust memory well within the time limit. */
export function countBuilt(size: number): void {
  built += size;
  if (built > LIMITS.built) refuse(`the expression builds more than ${LIMITS.built} characters or list elements`);
}
