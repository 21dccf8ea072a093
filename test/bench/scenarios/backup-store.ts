import { randomUUID } from "node:crypto";
import { homeVariables } from "../../support/home.ts";
import { startS3 } from "../../testbed/s3.ts";
import { scratchFolder } from "../../testbed/scratch.ts";
import type { Bench } from "../bench.ts";
import { seedRestorable } from "../seed.ts";
import type { Row } from "../table.ts";

export const title = "deleting with backups in S3 on loopback, against backups in files";

export async function run(bench: Bench): Promise<Row[]> {
  const route = await bench.route(0);
  const count = bench.size(10_000);
  const s3 = await startS3();
  const env = { ...s3.env, KUBESWEEP_BACKUP_KEY: randomUUID() };

  async function measure(flags: string[], restoreEnv = {}) {
    const { namespace, selector, checkCollected, checkRestored } = await seedRestorable(bench.cluster, count);
    const select = ["select", "-n", namespace.name, "-l", selector, "--yes", "-o", "json", ...flags];
    const { seconds, peakMb, stdout } = await bench.kubesweep(route, select, { env });
    await checkCollected();
    const restore = ["restore", JSON.parse(stdout).id, "--yes", ...flags];
    await bench.kubesweep(route, restore, { env: { ...env, ...restoreEnv } });
    await checkRestored();
    return { seconds, peakMb };
  }

  const results = await bench
    .compare({
      files: () => measure([]),
      async s3() {
        // A restore from an empty home shows that the whole backup reached the store.
        const home = scratchFolder();
        return measure(["--backup-store", s3.store], homeVariables(home.path)).finally(home.remove);
      },
    })
    .finally(() => s3.stop());

  const rates = Object.entries(results).map(([name, { seconds, peakMb }]) => {
    const note = `${count} objects${peakMb ? `, peak ${Math.round(peakMb)} MB` : ""}`;
    return { name, value: count / seconds, unit: "objects/s", note };
  });
  const value = (100 * results.s3?.seconds) / results.files?.seconds;
  return [...rates, { name: "s3", value, unit: "% of the time with files", atMost: 110 }];
}
