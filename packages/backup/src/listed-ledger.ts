import type { Ledger, ListableVault, StoredBackup } from "./vault.ts";

/** With more backups than this, a count is noted in the vault, and trusted for a while in place of a listing. */
const MANY = 1000;
const NOTE_LASTS_MS = 3_600_000;
const LISTING_LASTS_TIMES_TAKEN = 100;

interface Count {
  total: number;
  countedAt: number;
}

/** The ledger of a process that has no Redis: what the vault lists, and what this process has added since. */
export class ListedLedger implements Ledger {
  readonly #vault: ListableVault;
  readonly #holders: () => Promise<Map<string, string>>;
  #listing: { backups: Promise<Map<string, StoredBackup>>; until: number } | undefined;

  /** `holders` gives the holder of each run on record. It is asked only when room is short. */
  constructor(vault: ListableVault, holders: () => Promise<Map<string, string>>) {
    this.#vault = vault;
    this.#holders = holders;
  }

  async add(runId: string, _holder: string, bytes: number): Promise<void> {
    const backups = await this.#listing?.backups.catch(() => undefined);
    backups?.set(runId, { runId, bytes: (backups.get(runId)?.bytes ?? 0) + bytes, savedAt: Date.now() });
    const count = await this.#noted();
    if (count) await this.#vault.writeNote(JSON.stringify({ ...count, total: count.total + bytes }));
  }

  async remove(runId: string): Promise<void> {
    (await this.#listing?.backups)?.delete(runId);
  }

  async total(): Promise<number> {
    const noted = this.#isListed() ? undefined : await this.#noted();
    return noted?.total ?? sizeOf(await this.list());
  }

  async bytesOf(runId: string): Promise<number> {
    return (await this.#backups()).get(runId)?.bytes ?? 0;
  }

  async holdings(): Promise<Map<string, number>> {
    const [backups, holders] = await Promise.all([this.list(), this.#holders()]);
    const holdings = new Map<string, number>();
    for (const { runId, bytes } of backups) {
      const holder = holders.get(runId) ?? "";
      holdings.set(holder, (holdings.get(holder) ?? 0) + bytes);
    }
    return holdings;
  }

  async *olderThan(time: number, holder?: string): AsyncGenerator<StoredBackup> {
    // Whoever made the note dropped what had expired by then.
    if (holder === undefined && !this.#isListed() && (await this.#noted())) return;
    const old = (await this.list()).filter(({ savedAt }) => savedAt < time).sort((a, b) => a.savedAt - b.savedAt);
    const holders = holder !== undefined && old.length > 0 ? await this.#holders() : undefined;
    yield* holders ? old.filter(({ runId }) => (holders.get(runId) ?? "") === holder) : old;
  }

  async list(): Promise<StoredBackup[]> {
    return [...(await this.#backups()).values()];
  }

  /** Notes the count, if there are so many backups that the next run should not list them. */
  async note(): Promise<void> {
    const backups = this.#isListed() ? await this.list() : [];
    if (backups.length > MANY)
      await this.#vault.writeNote(JSON.stringify({ total: sizeOf(backups), countedAt: Date.now() }));
  }

  async #noted(): Promise<Count | undefined> {
    const text = await this.#vault.readNote();
    const [, total, countedAt] = /^\{"total":(\d+),"countedAt":(\d+)\}$/.exec(text ?? "")?.map(Number) ?? [];
    return countedAt && Math.abs(Date.now() - countedAt) < NOTE_LASTS_MS ? { total: total ?? 0, countedAt } : undefined;
  }

  #isListed(): boolean {
    return this.#listing !== undefined && performance.now() < this.#listing.until;
  }

  #backups(): Promise<Map<string, StoredBackup>> {
    if (this.#listing && this.#isListed()) return this.#listing.backups;
    const startedAt = performance.now();
    const listing = {
      until: Number.POSITIVE_INFINITY,
      backups: this.#vault.list().then((all) => new Map(all.map((each) => [each.runId, each]))),
    };
    listing.backups.then(
      () => Object.assign(listing, { until: startedAt + LISTING_LASTS_TIMES_TAKEN * (performance.now() - startedAt) }),
      () => Object.assign(listing, { until: 0 }),
    );
    this.#listing = listing;
    return listing.backups;
  }
}

function sizeOf(backups: StoredBackup[]): number {
  return backups.reduce((sum, { bytes }) => sum + bytes, 0);
}
