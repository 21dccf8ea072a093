import type { GroupKind } from "@kubesweep/kube";
import type { Redis } from "ioredis";
import { type Subject, subjectKey, subjectOf } from "./jobs.ts";
import type { Queues } from "./queues.ts";
import { key } from "./redis.ts";
import { Timers } from "./timers.ts";

/** One kind, in one namespace or in all of a scope. */
export type Narrow = GroupKind & { namespace?: string };

/** A part of a watching policy's scope in which something is, or will be, garbage. */
export interface Due {
  /** The kubeconfig context; empty for the policy's own cluster. */
  cluster: string;
  narrow: Narrow;
  inMs: number;
}

const PER_TICK = 500;
const DUE_PARTS = 1000;

/**
 * When each custom resource is next to be reconciled. A wake-up stays here until its job begins, so one that arrives
 * while the subject's job is running is not lost to deduplication.
 */
export class Agenda {
  readonly #redis: Redis;
  readonly #queues: Queues;
  readonly #wakeups: Timers;

  constructor(redis: Redis, queues: Queues) {
    this.#redis = redis;
    this.#queues = queues;
    this.#wakeups = new Timers(redis, key("wakeups"));
  }

  async wake(subjects: Subject[], inMs = 0): Promise<void> {
    await this.#wakeups.arm(subjects.map((subject) => ({ name: subjectKey(subject), inMs })));
    if (inMs <= 0)
      await this.#queues.reconcile(subjects.map(({ kind, namespace, name }) => ({ kind, namespace, name })));
  }

  /** Workers call this several times a second. */
  async enqueueDue(): Promise<void> {
    const due = await this.#wakeups.upcoming(PER_TICK, { dueOnly: true });
    await this.#queues.reconcile(due.map(({ name }) => subjectOf(name)));
  }

  begin(subject: Subject): Promise<void> {
    return this.#wakeups.disarm([subjectKey(subject)]);
  }

  async upcoming(limit: number): Promise<{ subject: Subject; inMs: number }[]> {
    return (await this.#wakeups.upcoming(limit)).map(({ name, inMs }) => ({ subject: subjectOf(name), inMs }));
  }

  /** One timer for each cluster, kind and namespace of a policy. */
  async armParts(policy: Subject, parts: Due[]): Promise<void> {
    await this.#parts(policy).arm(parts.map((part) => ({ name: partName(part), inMs: part.inMs })));
  }

  /** Earliest first. */
  async parts(policy: Subject, limit = DUE_PARTS): Promise<Due[]> {
    return (await this.#parts(policy).upcoming(limit)).map(({ name, inMs }) => {
      const [cluster, group, kind, namespace] = JSON.parse(name);
      return { cluster, narrow: { group, kind, namespace: namespace ?? undefined }, inMs };
    });
  }

  disarmParts(policy: Subject, parts: Due[]): Promise<void> {
    return this.#parts(policy).disarm(parts.map(partName));
  }

  forgetParts(policy: Subject): Promise<void> {
    return this.#parts(policy).clear();
  }

  #parts(policy: Subject): Timers {
    return new Timers(this.#redis, key("parts", subjectKey(policy)));
  }
}

export function partName({ cluster, narrow }: Omit<Due, "inMs">): string {
  return JSON.stringify([cluster, narrow.group, narrow.kind, narrow.namespace]);
}
