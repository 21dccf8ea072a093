import type { Redis } from "ioredis";
import { expect } from "vitest";
import { OLD } from "../e2e/undo/fixtures.ts";
import { type Place, redisKey, testOnQueues as test } from "../e2e/undo/places.ts";
import { configMap } from "../support/objects.ts";

const BACKUPS = 100_000;
const PER_COMMAND = 10_000;

/** As version 0.1.0 indexed them. */
async function seedBackups(client: Redis): Promise<void> {
  for (let from = 0; from < BACKUPS; from += PER_COMMAND) {
    const ids = Array.from({ length: PER_COMMAND }, (_, index) => (from + index).toString(16).padStart(12, "0"));
    await client.hset(redisKey("backup-sizes"), Object.fromEntries(ids.map((id) => [id, 500])));
    await client.hset(redisKey("backup-times"), Object.fromEntries(ids.map((id) => [id, Date.now()])));
  }
}

async function totalsOf(client: Redis): Promise<number[]> {
  const stats = await client.info("stats");
  return ["total_net_output_bytes", "total_commands_processed"].map((name) =>
    Number(new RegExp(`^${name}:(\\d+)`, "m").exec(stats)[1]),
  );
}

test("a save costs Redis no more beside a hundred thousand backups than beside none", async ({
  namespace,
  redis: { client },
  openPlace,
}) => {
  const costOfRun = async ({ collect }: Place) => {
    await namespace.create(configMap("garbage", OLD));
    const before = await totalsOf(client);
    expect(await collect("old")).toMatchObject({ backedUp: true, counts: { deleted: 1 } });
    const [bytes, commands] = (await totalsOf(client)).map((total, index) => total - before[index]);
    return { bytes, commands };
  };
  const empty = await openPlace();
  const alone = await costOfRun(empty);
  await empty.service.process.kill("SIGTERM");
  await seedBackups(client);
  const crowded = await openPlace();
  await expect.poll(() => client.hlen(redisKey("backup-ledger"))).toBe(BACKUPS + 1);

  const beside = await costOfRun(crowded);

  // A waiting client polls, so the totals vary. Reading the index even once would pass both margins many times over.
  expect(beside.bytes - alone.bytes).toBeLessThan(3 * BACKUPS);
  expect(beside.commands - alone.commands).toBeLessThan(BACKUPS / 20);
  expect(await client.hlen(redisKey("backup-ledger"))).toBe(BACKUPS + 2);
});
