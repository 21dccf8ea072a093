import { BackupError } from "./error.ts";
import { DAY_MS, type Ledger, type StoredBackup } from "./vault.ts";

/** The last quarter of the room is only for those who hold under a twentieth of it. */
const OPEN_TO_ALL = 3 / 4;
const SMALL_HOLDING = 1 / 20;

/** The room that backups share. No backup under a day old gives way to another. */
export class Room {
  readonly #ledger: Ledger;
  readonly #limitBytes: number;
  readonly #underWay: () => Promise<Set<string>>;

  constructor(ledger: Ledger, limitBytes: number, underWay: () => Promise<Set<string>>) {
    this.#ledger = ledger;
    this.#limitBytes = limitBytes;
    this.#underWay = underWay;
  }

  /** Throws unless these bytes fit, or would once older backups had given way. It removes nothing. */
  async admit(holder: string, bytes: number): Promise<void> {
    const excess = await this.#excess(holder, bytes);
    if (excess <= 0 || (await this.#givingWay(excess, await this.#underWay())).isEnough) return;
    const limit = +(this.#limitBytes / 2 ** 20).toPrecision(4);
    throw new BackupError(
      `This run's backup would pass the limit of ${limit} MiB, of which one policy or tenant may fill three quarters, and nothing is deleted unsaved. Narrow the run, raise --backup-limit, or pass --no-backup.`,
    );
  }

  /** The backups to drop now that a run has deleted. Other runs under way may yet fail, so they cost nobody a backup. */
  async toEvictFor(runId: string, holder: string): Promise<StoredBackup[]> {
    let excess = await this.#excess(holder, 0);
    if (excess <= 0) return [];
    const underWay = await this.#underWay();
    for (const other of underWay) if (other !== runId) excess -= await this.#ledger.bytesOf(other);
    return (await this.#givingWay(excess, underWay)).backups;
  }

  async #excess(holder: string, bytes: number): Promise<number> {
    const limit = this.#limitBytes;
    if (!Number.isFinite(limit) || (await this.#ledger.total()) + bytes <= OPEN_TO_ALL * limit) return 0;
    const held = (await this.#ledger.holdings(holder)).get(holder) ?? 0;
    return (await this.#ledger.total()) + bytes - (held + bytes < SMALL_HOLDING * limit ? limit : OPEN_TO_ALL * limit);
  }

  /** Whoever holds the most gives way first, oldest first. */
  async #givingWay(excess: number, underWay: Set<string>): Promise<{ backups: StoredBackup[]; isEnough: boolean }> {
    const before = Date.now() - DAY_MS;
    const holders = [...(await this.#ledger.holdings())].map(([holder, bytes]) => ({
      bytes,
      old: this.#ledger.olderThan(before, holder)[Symbol.asyncIterator](),
    }));
    const backups: StoredBackup[] = [];
    let left = excess;
    while (left > 0 && holders.length > 0) {
      const largest = holders.reduce((most, holder) => (holder.bytes > most.bytes ? holder : most));
      const { value: backup, done } = await largest.old.next();
      if (done) holders.splice(holders.indexOf(largest), 1);
      else if (!underWay.has(backup.runId)) {
        backups.push(backup);
        largest.bytes -= backup.bytes;
        left -= backup.bytes;
      }
    }
    return { backups, isEnough: left <= 0 };
  }
}
