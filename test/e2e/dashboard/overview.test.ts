import { expect } from "vitest";
import { button, card, test, textOf } from "../../support/browser.ts";
import { configMap } from "../../support/objects.ts";
import { createPolicies, seedGarbage } from "../api/garbage.ts";

test("deletes nothing between Pause and Resume, then shows the deletes and what comes next", async ({
  page,
  open,
  cluster,
  namespace,
  startService,
}) => {
  const spec = await seedGarbage(namespace, 3);
  await namespace.create(configMap("soon", {}, { metadata: { annotations: { "kubesweep.dev/ttl": "150m" } } }));
  await createPolicies(cluster, namespace, {
    ttl: { rule: "expired", kinds: ["ConfigMap"], watch: true, action: "delete" },
  });
  const service = await startService(["serve"]);
  await open(service);
  await button(page, "Pause").click();
  await textOf(page.getByRole("main")).toContain("Paused.");

  const { body } = await service.api("POST", "/runs?wait=1m&action=delete", spec);
  expect(body).toMatchObject({ state: "held", stop: { reason: "paused" } });
  expect(await namespace.names("ConfigMap", "app=shop")).toHaveLength(3);
  await button(page, "Resume").click();
  await button(page.getByRole("dialog"), "Resume").click();
  await expect.poll(() => namespace.names("ConfigMap", "app=shop")).toEqual([]);

  await page.getByRole("img", { name: "3 objects deleted in the last hour" }).waitFor();
  await textOf(card(page, "Policies")).toContain(`${namespace.name}/ttl expired delete watch`);
  await textOf(card(page, "Expires next")).toContain(`in 2h ConfigMap in ${namespace.name}`);
  await textOf(card(page, "Queues")).toMatch(/discovery \d.*mark \d.*sweep \d.*lifecycle \d/);
  await expect.poll(() => card(page, "Workers").locator("tbody tr").count()).toBe(1);
});

test("says that Redis is down, and catches up when it is back", async ({ page, open, redis, startService }) => {
  const service = await startService(["api"]);
  await redis.kill();
  await open(service, "/runs");
  await textOf(page.getByRole("alert")).toContain("can't reach its Redis");
  await redis.restart();
  await textOf(page.getByRole("main")).toContain("No run is on record");
  await page.getByRole("alert").waitFor({ state: "detached" });
});
