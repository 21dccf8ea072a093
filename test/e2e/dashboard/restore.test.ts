import { expect } from "vitest";
import { button, card, test, textOf } from "../../support/browser.ts";
import { configMap, ownerReference, pod } from "../../support/objects.ts";
import { seedGarbage } from "../api/garbage.ts";
import { gateAfter } from "../undo/gate.ts";

test("shows a restore's progress, cancels it, and keeps its record", async ({
  page,
  open,
  proxy,
  namespace,
  startService,
}) => {
  // A worker has three batches of up to a hundred in hand: one has ended at the gate, and the last has not begun.
  const spec = await seedGarbage(namespace, 800);
  const service = await startService(["serve", "--qps", "0"], { kubeconfig: proxy.kubeconfig() });
  const { id } = (await service.api("POST", "/runs?wait=1m", { ...spec, action: "delete", maxDeletes: 800 })).body;
  const summary = card(page, "Summary");
  const dialog = page.getByRole("dialog");
  await open(service, `/runs/${id}`);
  await button(page, "Restore all").click();
  await textOf(dialog).toContain("Would restore 800 objects");
  const gate = gateAfter(proxy, { method: "POST", path: "/configmaps" }, 320);

  await button(dialog, "Restore 800 objects").click();
  await textOf(summary).toMatch(new RegExp(`restore of ${id} restoring.*Planned 800 Restored [1-9]`));
  const progress = summary.getByRole("progressbar");
  expect(await progress.getAttribute("max")).toBe("800");
  const done = Number(await progress.getAttribute("value"));
  expect(done).toBeGreaterThan(0);
  expect(done).toBeLessThanOrEqual(320);

  await button(page, "Cancel").click();
  await textOf(dialog).toContain("What is already back stays.");
  await button(dialog, "Cancel the run").click();
  await dialog.waitFor({ state: "detached" });
  gate.open();
  await textOf(summary).toContain("cancelled");
  const back = (await namespace.names("ConfigMap")).length;
  expect(back).toBeLessThan(800);
  await textOf(summary).toContain(`Restored ${back} Already there 0 Skipped 0 Failed 0`);
  await button(page, `planned ${800 - back}`).waitFor();
  expect(await page.getByRole("main").innerText()).not.toMatch(/delet|sweeping|garbage/i);
  expect(await page.getByRole("button", { name: /^Restore/ }).count()).toBe(0);

  await open(service, "/runs");
  const row = page.getByRole("row", { name: `restore of ${id}` });
  await textOf(row).toContain(`cancelled ${back} of 800 restored`);
  await row.getByRole("link", { name: id }).click();
  await textOf(summary).toContain("Deleted 800");
});

test("restores a cascaded object by itself, and says what a restore skips", async ({
  page,
  open,
  namespace,
  startService,
}) => {
  const owner = await namespace.create(configMap("owner", { app: "shop" }));
  await namespace.create(configMap("dependent", {}, { metadata: { ownerReferences: [ownerReference(owner)] } }));
  await namespace.create(pod("finished", { app: "shop" }));
  await namespace.patchStatus("Pod", "finished", { phase: "Succeeded" });
  const service = await startService(["serve"]);
  const spec = { rule: "select", namespaces: [namespace.name], kinds: ["ConfigMap", "Pod"], selector: "app=shop" };
  const { id } = (await service.api("POST", "/runs?wait=1m&action=delete", spec)).body;
  await expect.poll(() => namespace.names("ConfigMap")).toEqual([]);
  const summary = card(page, "Summary");
  const dialog = page.getByRole("dialog");

  await open(service, `/runs/${id}`);
  await textOf(page.getByRole("row", { name: "ConfigMap/dependent" })).toContain("cascaded");
  await button(page, "Restore dependent").click();
  await button(dialog, "Restore 1 object").click();
  await textOf(summary).toMatch(/done.*Restored 1/);
  expect(await namespace.names("ConfigMap")).toEqual(["dependent"]);

  await summary.getByRole("link", { name: id }).click();
  await button(page, "Restore all").click();
  await textOf(dialog).toMatch(/1 skipped.*finished skipped it had finished/);
  // The dependent counts again, because it is now linked to its owner.
  await button(dialog, "Restore 2 objects").click();
  await textOf(summary).toMatch(/done.*Restored 2 Already there 0 Skipped 1/);
  await button(page, "skipped 1").click();
  await textOf(card(page, "Objects").getByRole("link")).toBe("Pod/finished");
});
