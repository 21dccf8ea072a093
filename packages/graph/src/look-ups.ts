import type { Node } from "./node.ts";
import { type Address, type Gap, refText } from "./ref.ts";

/** With neither field, the object is proved absent. */
export interface Answer {
  node?: Node;
  gap?: Gap;
}

export interface Question extends Address {
  readsBody?: boolean;
}

/**
 * Single objects that a pure decision asks for by name. One that has not been read yet counts as unreadable, which keeps
 * things, and is noted: the caller reads what was noted and decides again.
 */
export class LookUps {
  readonly #answers = new Map<string, Answer>();
  readonly #open = new Map<string, Question>();

  ask(question: Question): Answer {
    const key = keyOf(question);
    const answer = this.#answers.get(key);
    if (answer) return answer;
    this.#open.set(key, question);
    const { group, kind } = question;
    return { gap: { group, kind, reason: "unavailable", message: `${refText(question)} was not read` } };
  }

  get open(): Question[] {
    return [...this.#open.values()];
  }

  answer(question: Question, answer: Answer): void {
    this.#open.delete(keyOf(question));
    this.#answers.set(keyOf(question), answer);
  }
}

function keyOf(question: Question): string {
  return `${question.group}/${refText(question)}/${question.readsBody === true}`;
}
