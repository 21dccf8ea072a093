import { inOrder, refText } from "@kubesweep/graph";
import { type Counts, type Entry, isBackedUp } from "@kubesweep/plan";
import QuickLRU from "quick-lru";
import { groundsOf } from "../model/grounds.ts";
import { hasEnded, isUntouched, type Report, type ReportedObject } from "../model/report.ts";
import type { Run } from "../model/run.ts";
import type { ReportQuery } from "../model/runs.ts";
import type { RunStore } from "../model/store.ts";

/** Turns stored runs into reports. */
export class Reporter {
  readonly #store: RunStore;
  /** So that paging through a large run reads and sorts it once. */
  readonly #sorted = new QuickLRU<string, { version: string; objects: ReportedObject[] }>({
    maxSize: 1,
    maxAge: 30_000,
  });

  readonly #hasBackup: (id: string) => Promise<boolean>;

  constructor(store: RunStore, hasBackup: (id: string) => Promise<boolean>) {
    this.#hasBackup = hasBackup;
    this.#store = store;
  }

  async report(
    run: Run,
    { search, outcome, offset = 0, limit = Number.POSITIVE_INFINITY }: ReportQuery = {},
  ): Promise<Report> {
    const counts = await this.#store.counts(run.id);
    const report = summarise(run, counts);
    const isOnlyPlan = run.state === "done" && isUntouched(counts);
    if (report.backedUp && hasEnded(run.state) && !isOnlyPlan)
      // A backup store that has gone away must not cost anyone the report of what went.
      report.backedUp = await this.#hasBackup(run.id).catch(() => run.hasBackup === true);
    if (limit === 0 && !search && !outcome) return report;
    const needle = search?.toLowerCase();
    const matches = (await this.#objects(run, counts)).filter(
      (object) =>
        (!outcome || object.outcome === outcome) &&
        (!needle ||
          `${refText(object)} ${object.kind}/${object.name} ${object.reason} ${object.message}`
            .toLowerCase()
            .includes(needle)),
    );
    return { ...report, objects: matches.slice(offset, offset + limit), total: matches.length };
  }

  async #objects(run: Run, counts: Counts): Promise<ReportedObject[]> {
    const version = JSON.stringify([run.revision, counts]);
    const known = this.#sorted.get(run.id);
    if (known?.version === version) return known.objects;
    const objects = (await this.#store.entries(run.id)).map(reported).sort(inOrder);
    this.#sorted.set(run.id, { version, objects });
    return objects;
  }
}

export function summarise(run: Run, counts: Counts): Report {
  return {
    id: run.id,
    cluster: run.cluster?.name ?? run.context ?? "",
    server: run.cluster?.server,
    policy: run.policy.name,
    requestedBy: run.requestedBy,
    startedAt: new Date(run.requestedAt).toISOString(),
    finishedAt: run.finishedAt === undefined ? undefined : new Date(run.finishedAt).toISOString(),
    state: run.state,
    stop: run.stop,
    counts: {
      ...(run.restores && { restored: 0, exists: 0, skipped: 0 }),
      ...counts,
      planned: run.planned ?? counts.planned,
    },
    objects: [],
    total: Object.values(counts).reduce((sum, count) => sum + count),
    gaps: run.gaps,
    notes: run.notes,
    backedUp: isBackedUp(run.policy),
    restores: run.restores && { id: run.restores.id, damaged: run.source?.damaged, endIsLost: run.source?.endIsLost },
  };
}

function reported(entry: Entry): ReportedObject {
  const { group, kind, namespace, name, uid, createdAt, outcome } = entry;
  const { reason, message, lift, liftedBy } = groundsOf(entry);
  return { group, kind, namespace, name, uid, createdAt, outcome, reason, message, lift, liftedBy, with: entry.with };
}
