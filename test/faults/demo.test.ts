import { expect, test } from "vitest";
import { start } from "../testbed/process.ts";

test("the demo collects, keeps and restores, and with --keep serves its dashboard", async ({ onTestFinished }) => {
  const demo = start(process.execPath, ["--import", "tsx", "test/demo/main.ts", "--keep"], { env: process.env });
  onTestFinished(() => demo.kill());

  const [, link] = await demo.until("the dashboard's link", () => /Dashboard: (\S+)/.exec(demo.stdout), 180_000);

  const results = [...demo.stdout.matchAll(/(\w+\/[\w-]+) +(?:\d+\w+ +)?(deleted|kept|restored)\b/g)];
  const objects = (outcome: string) => results.filter((result) => result[2] === outcome).map(([, object]) => object);
  expect(objects("deleted")).toEqual([
    "ConfigMap/cart-v5",
    "ConfigMap/cart-v6",
    "Deployment/cart-v6",
    "ConfigMap/rates-2026",
    "Deployment/invoices-legacy",
    "Pod/checkout-evicted",
    "Pod/search-after-reboot",
    "Lease/worker-2",
    "Namespace/preview-481",
  ]);
  expect(objects("kept")).toEqual(
    expect.arrayContaining(["Secret/payment-keys", "Secret/ledger-db", "Namespace/preview-502"]),
  );
  expect(objects("restored")).toEqual(["ConfigMap/cart-v6"]);
  expect(await (await fetch(link)).text()).toContain("kubesweep");
  expect((await demo.kill("SIGINT")).code).toBe(0);
});
