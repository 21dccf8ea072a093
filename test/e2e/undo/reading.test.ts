import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { configMap } from "../../support/objects.ts";
import { backupFile, OLD, runsFolder } from "./fixtures.ts";
import { clockAhead, DAY_MS, test } from "./places.ts";

test.for([
  { when: "it is eight days old", days: 8, env: {} },
  { when: "the clock is a month ahead", days: 0, env: clockAhead(30 * DAY_MS) },
])(
  "reading removes neither a backup nor its record, even if $when",
  async ({ days, env }, { namespace, place, proxy, kubesweep, home }) => {
    await namespace.create(configMap("cart", OLD));
    const { id } = await place.collect("old");
    await place.age(id, days);
    const readers = [["explain", "cm/cart"], ["runs"], ["restore", id, "--dry-run"]];

    const results = await Promise.all(readers.map((args) => kubesweep(args, { kubeconfig: proxy.kubeconfig(), env })));

    expect(results[1].code, results[1].stderr).toBe(0);
    const left = { backup: existsSync(backupFile(home, id)), record: existsSync(join(runsFolder(home), id)) };
    expect(left).toEqual({ backup: true, record: true });
  },
);
