import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";
import { button, card, test, textOf } from "../../support/browser.ts";
import { builder, configMap } from "../../support/objects.ts";
import { seedGarbage } from "../api/garbage.ts";

async function tabTo(page: Page, target: Locator): Promise<void> {
  await target.waitFor();
  const tabs = async () => {
    await page.keyboard.press("Tab");
    return target.evaluate((element) => element === document.activeElement);
  };
  await expect.poll(tabs, { interval: 1 }).toBe(true);
}

test("previews a policy and approves that same plan, by keyboard alone", async ({
  page,
  open,
  namespace,
  startService,
}) => {
  const spec = await seedGarbage(namespace, 3);
  const service = await startService(["serve"]);
  await open(service);
  const press = async (target: Locator) => {
    await tabTo(page, target);
    await page.keyboard.press("Enter");
  };
  const preview = async (policy: object) => {
    await tabTo(page, page.getByRole("textbox"));
    await page.keyboard.press("ControlOrMeta+A");
    await page.keyboard.insertText(JSON.stringify(policy));
    await press(button(page, "Preview the plan"));
  };

  await press(page.getByRole("link", { name: "New run", exact: true }));
  await preview({ ...spec, olderThen: "1h" });
  await textOf(page.getByRole("alert")).toContain("olderThan");
  await preview({ ...spec, selector: "app=shop,tier!=db" });
  await textOf(card(page, "Summary")).toContain("held");
  await preview({ ...spec, action: "delete" });
  await expect
    .poll(async () => (await service.api("GET", "/runs?policy=select")).body.map(({ state }) => state))
    .toEqual(["held", "cancelled"]);
  await textOf(card(page, "Objects")).toMatch(/old-002 .*matches app=shop$/);
  await namespace.create(configMap("later", { app: "shop" }));

  await press(button(page, "Approve"));
  await textOf(page.getByRole("dialog")).toContain("Delete 3 objects?");
  await page.keyboard.press("Enter");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  expect(await namespace.names("ConfigMap")).toHaveLength(4);

  // The focus is back on Approve.
  await page.keyboard.press("Enter");
  await press(button(page, "Delete 3 objects"));
  await textOf(card(page, "Summary")).toMatch(/done.*Deleted 3/);
  expect(await namespace.names("ConfigMap")).toEqual(["later"]);
});

test("pages and searches a run's objects, and cancels it", async ({ page, open, namespace, startService }) => {
  const spec = await seedGarbage(namespace, 110);
  await namespace.create(configMap("precious", { app: "shop", "kubesweep.dev/keep": "true" }));
  const service = await startService(["serve"]);
  const { id } = (await service.api("POST", "/runs?wait=1m", { ...spec, action: "delete", maxDeletes: 100 })).body;
  await open(service, "/runs");
  await page.getByRole("link", { name: id }).click();

  const names = card(page, "Objects").getByRole("link");
  await textOf(names).toMatch(/^ConfigMap\/old-000 .*old-049$/);
  await button(page, "Next").click();
  await textOf(names).toMatch(/^ConfigMap\/old-050 .*old-099$/);
  await button(page, "Last").click();
  await textOf(card(page, "Objects")).toMatch(/old-109.*precious.*101–111 of 111/);
  await page.getByRole("searchbox").fill("old-07");
  await textOf(names).toMatch(/^ConfigMap\/old-070 .*old-079$/);
  await button(page, "kept 1").click();
  await textOf(card(page, "Objects")).toContain("No object matches.");
  await page.getByRole("searchbox").fill("");
  await textOf(names).toBe("ConfigMap/precious");

  await page.setViewportSize({ width: 360, height: 700 });
  await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
  await button(page, "Approve").click();
  await textOf(page.getByRole("dialog")).toContain("This overrides a limit.");
  await page.keyboard.press("Escape");
  await button(page, "Cancel").click();
  await button(page, "Cancel the run").click();
  await textOf(card(page, "Summary")).toContain("cancelled");
  expect(await namespace.names("ConfigMap")).toHaveLength(111);
});

test("shows markup in a name, a gap or an error as text", async ({ page, open, proxy, namespace, startService }) => {
  const markup = `<img src=x onerror="document.title='ran'">`;
  await namespace.create(builder("rbac.authorization.k8s.io/v1", "Role")(markup, { app: "shop" }));
  proxy.intercept({ path: "/secrets" }, (exchange) => exchange.respond(403));
  proxy.intercept({ method: "DELETE" }, (exchange) => exchange.respond(400, { kind: "Status", message: "<b>no</b>" }));
  const service = await startService(["serve"], { kubeconfig: proxy.kubeconfig() });
  const spec = { rule: "select", namespaces: [namespace.name], kinds: ["Role", "Secret"], selector: "app=shop" };
  const { body } = await service.api("POST", "/runs?wait=1m&action=delete", spec, { "x-requested-by": "<b>ci</b>" });
  const injected = page.locator("main img, main b");

  await open(service, `/runs/${body.id}`);
  await textOf(card(page, "Objects")).toMatch(/Role\/<img src=x.*failed.*<b>no<\/b>/);
  await textOf(card(page, "Summary")).toContain("<b>ci</b>");
  await textOf(card(page, "Gaps")).toContain("Secret forbidden");
  expect(await injected.count()).toBe(0);

  await card(page, "Objects").getByRole("link").click();
  await textOf(card(page, `Role/${namespace.name}/${markup}`)).toContain("live");
  expect(await injected.count()).toBe(0);
  await open(service, "/runs/<b>0");
  await textOf(page.getByRole("alert")).toMatch(/There is no run (<b>|%3Cb%3E)0/);
  expect(await injected.count()).toBe(0);
});

test("follows a run to its end, explains what it deleted, and restores that after a preview", async ({
  page,
  open,
  proxy,
  namespace,
  startService,
}) => {
  const spec = await seedGarbage(namespace, 3);
  const service = await startService(["serve"], { kubeconfig: proxy.kubeconfig() });
  const dialog = page.getByRole("dialog");
  await open(service, "/runs");
  const progress = page.getByRole("progressbar").and(page.locator('[max="3"]'));
  // The run can end only once the page has shown it under way.
  proxy.intercept({ method: "DELETE", path: "/old-000" }, () => progress.waitFor(), { times: 1 });
  const { id } = (await service.api("POST", "/runs?action=delete", spec)).body;
  await textOf(page.getByRole("row", { name: id })).toContain("done 3 deleted");

  await open(service, "/explain");
  await page.getByLabel("Kind").fill("cm");
  await page.getByLabel("Name", { exact: true }).fill("old-001");
  await page.keyboard.press("Enter");
  await textOf(card(page, `ConfigMap/${namespace.name}/old-001`)).toContain(`by run ${id}, policy select`);
  await page.getByRole("link", { name: id }).click();

  await button(page, "Restore old-001").click();
  await textOf(dialog).toContain("Would restore 1 object");
  expect(await namespace.names("ConfigMap")).toEqual([]);
  await button(dialog, "Restore 1 object").click();
  await textOf(card(page, "Summary")).toMatch(/done.*Restored 1 Already there 0/);
  expect(await namespace.names("ConfigMap")).toEqual(["old-001"]);
  await card(page, "Summary").getByRole("link", { name: id }).click();

  await button(page, "Restore all").click();
  await textOf(dialog).toMatch(/Would restore 2 objects.*1 already there/);
  await button(dialog, "Restore 2 objects").click();
  await textOf(card(page, "Summary")).toMatch(/done.*Restored 2 Already there 1/);
  expect(await namespace.names("ConfigMap")).toHaveLength(3);
  await button(page, "exists 1").click();
  await textOf(card(page, "Objects").getByRole("link")).toBe("ConfigMap/old-001");
  await button(page, "restored 2").click();
  await page.getByRole("link", { name: "ConfigMap/old-002" }).click();
  await textOf(card(page, `ConfigMap/${namespace.name}/old-002`)).toMatch(/live.*keep-marker keeps it/);
});
