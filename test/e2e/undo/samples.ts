import { mkdir, readFile, utimes, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { test as base } from "../../support/watching.ts";
import type { Json } from "../../testbed/api.ts";
import { backupFile, runsFolder } from "./fixtures.ts";
import { loadDump, type RedisDump } from "./redis-dump.ts";
import { recreateCluster } from "./sample-cluster.ts";
import { editChunk, editChunks } from "./sealed-chunk.ts";

const FOLDER = new URL("../../formats/1/", import.meta.url);
const KEY = "the key of the samples";

/** The options of a process that opens a sample's backup. */
export const WITH_KEY = { env: { KUBESWEEP_BACKUP_KEY: KEY } };

/** Each puts a sample's objects in the test's namespace, and returns the report that release 0.1.0 gave of its run. */
interface Fixtures {
  /** `edit` may change the stored run first. */
  loadRedisSample(name: string, edit?: (run: Json) => void): Promise<Json>;
  loadDiskSample(name: string): Promise<Json>;
}

const read = (path: string) => readFile(new URL(path, FOLDER));

async function write(path: string, content: string | Buffer): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, content);
}

export const test = base.extend<Fixtures>({
  loadRedisSample: ({ cluster, namespace, redis }, use) =>
    use(async (name, edit) => {
      const text = String(await read(`redis/${name}.json`));
      const sample = JSON.parse(text);
      const translate = await recreateCluster(sample, namespace, cluster.url);
      const { report, keys }: { report: Json; keys: RedisDump } = JSON.parse(translate(text));
      const backup = `{kubesweep}:backup:${report.id}`;
      if (keys[backup]) {
        keys[backup].value = sample.keys[backup].value.map((chunk: string) =>
          editChunk(Buffer.from(chunk, "base64"), KEY, report.id, translate).toString("base64"),
        );
      }
      edit?.(keys[`{kubesweep}:run:${report.id}`].value.json);
      await loadDump(redis.client, keys);
      return report;
    }),

  loadDiskSample: ({ cluster, namespace, home }, use) =>
    use(async (name) => {
      const text = String(await read(`${name}/sample.json`));
      const translate = await recreateCluster(JSON.parse(text), namespace, cluster.url);
      const { report } = JSON.parse(translate(text));
      const { id } = report;
      const backup = await read(`${name}/backups/${id}.kubesweep-backup`);
      await write(backupFile(home, id), editChunks(backup, KEY, id, translate));
      // A record that was touched within a minute passes for alive if some process here has its pid.
      const touchedAt = new Date(Date.now() - 120_000);
      for (const file of ["run.json", "entries.json"]) {
        const path = join(runsFolder(home), id, file);
        await write(path, translate(String(await read(`${name}/runs/${id}/${file}`))));
        await utimes(path, touchedAt, touchedAt);
      }
      return report;
    }),
});
