import { type CelInput, type CelResult, celError, celType, isCelError, plan } from "@bufbuild/cel";
import { check } from "./check.ts";
import { environment } from "./environment.ts";
import { CelError } from "./error.ts";
import { beginEvaluation, whyRefused } from "./evaluation.ts";
import { finishesWithin, LIMITS } from "./limits.ts";
import { parseExpression } from "./syntax.ts";
import { toCel } from "./values.ts";

/** Each variable's value: JSON, in which a Date is a timestamp and a Withheld may stand for any value. */
type Bindings = Record<string, unknown>;
type Verdict = boolean | CelError;

export interface Expression {
  /** The top-level fields of a variable that the expression may read. */
  fieldsRead(variable: string): string[] | "all";
  /** Throws a CelError unless the result is a boolean. */
  test(bindings: Bindings): boolean;
  /** One result for each, in order. Those that the batch's time did not reach are errors. */
  testEach(bindings: Bindings[]): Verdict[];
}

/** Evaluations that start within this many milliseconds share one watchdog. */
const SLICE_MS = 50;

/** Throws a CelError of kind `compile` for all that can be known to be wrong without data. */
export function compile(source: string, variables: string[]): Expression {
  const tree = parseExpression(source);
  const reads = check(tree, variables);
  const program = plan(environment, tree);

  function evaluate(bindings: Bindings): CelResult {
    const values: Record<string, CelInput> = Object.create(null);
    try {
      for (const name of reads.keys()) {
        if (!Object.hasOwn(bindings, name) || bindings[name] === undefined) return celError(`${name} has no value`);
        values[name] = toCel(bindings[name]);
      }
    } catch (error) {
      return celError(error);
    }
    return program(values);
  }

  function judge(bindings: Bindings): Verdict {
    beginEvaluation();
    const result = evaluate(bindings);
    const refusal = whyRefused();
    if (refusal) return new CelError("evaluation", refusal);
    if (typeof result === "boolean") return result;
    if (isCelError(result)) return new CelError("evaluation", result.message);
    return new CelError("not-boolean", `the result must be true or false, not a value of type ${celType(result).name}`);
  }

  return {
    fieldsRead(variable) {
      const fields = reads.get(variable) ?? [];
      return fields === "all" ? fields : [...fields];
    },
    test(bindings) {
      const [verdict] = judgeInTime([bindings], judge);
      if (typeof verdict === "boolean") return verdict;
      throw verdict;
    },
    testEach: (batch) => judgeInTime(batch, judge),
  };
}

/** One slow object fails alone; an expression that is slow on all of them uses up the batch's time and fails the rest. */
function judgeInTime(batch: Bindings[], judge: (bindings: Bindings) => Verdict): Verdict[] {
  const verdicts: Verdict[] = [];
  const deadline = performance.now() + LIMITS.batchMs + batch.length;
  while (verdicts.length < batch.length && performance.now() < deadline) {
    const sliceEnd = performance.now() + SLICE_MS;
    const finished = finishesWithin(LIMITS.evaluationMs + SLICE_MS, () => {
      do verdicts.push(judge(batch[verdicts.length] as Bindings));
      while (verdicts.length < batch.length && performance.now() < sliceEnd);
    });
    if (!finished) verdicts.push(tooSlow());
  }
  return batch.map((_, index) => verdicts[index] ?? tooSlow());
}

function tooSlow(): CelError {
  return new CelError("evaluation", "the expression passed its time limit; simplify it, or avoid nested loops");
}
