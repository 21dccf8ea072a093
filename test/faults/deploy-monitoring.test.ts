import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { load, loadAll } from "js-yaml";
import { expect } from "vitest";
import { answers } from "../e2e/deploy/machine.ts";
import { CHART, ROOT } from "../e2e/deploy/release.ts";
import { configMap } from "../support/objects.ts";
import { test } from "../support/services.ts";
import type { Json } from "../testbed/api.ts";
import { reservePort } from "../testbed/ports.ts";
import { flags } from "../testbed/process.ts";
import { fromConda } from "../testbed/programs.ts";

const ALERTS = join(ROOT, "deploy/monitoring/alerts.yaml");
const rules: Json[] = (load(readFileSync(ALERTS, "utf8")) as Json).groups[0].rules;
const { panels } = JSON.parse(readFileSync(join(ROOT, "deploy/monitoring/grafana-dashboard.json"), "utf8"));
const queries: string[] = panels
  .flatMap(({ targets }) => targets)
  .map(({ expr }) => expr.replace("$namespace", ".*").replace(/\$__\w+/, "1m"));

test("Prometheus finds every series that the dashboard, the alerts and KEDA read", async ({
  startService,
  spawnKubesweep,
  spawn,
  redis,
  proxy,
  namespace,
  helm,
  home,
}) => {
  const api = await startService(["api"]);
  await namespace.createMany([
    configMap("stuck", { app: "shop" }),
    configMap("kept", { app: "shop", "kubesweep.dev/keep": "true" }),
    configMap("expired", { app: "shop" }, { metadata: { annotations: { "kubesweep.dev/expires": "2020-01-01" } } }),
  ]);
  const policy = {
    namespaces: [namespace.name],
    kinds: ["ConfigMap", "Secret"],
    selector: "app=shop",
    action: "delete",
  };
  const { body: queued } = await api.api("POST", "/runs", { ...policy, rule: "expired" });

  const worker = `127.0.0.1:${await reservePort()}`;
  const targets = [new URL(api.url).host, worker];
  const config = {
    global: { scrape_interval: "1s", evaluation_interval: "1s" },
    rule_files: [ALERTS],
    scrape_configs: [{ job_name: "kubesweep", static_configs: [{ targets }] }],
  };
  writeFileSync(join(home, "prometheus.yml"), JSON.stringify(config));
  const address = `127.0.0.1:${await reservePort()}`;
  const prometheus = spawn(await fromConda("prometheus", ["prometheus"]), flags({ "web.listen-address": address }));
  await prometheus.until("Prometheus to be ready", () => answers(`http://${address}/-/ready`));
  async function query(query: string): Promise<Json[]> {
    const answer = await (await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`)).json();
    expect(answer.error, query).toBeUndefined();
    return answer.data.result;
  }
  const alerts = async () => (await query("ALERTS")).map(({ metric }) => metric.alertname);

  // With no worker yet, the run waits in BullMQ's prioritized set.
  await expect.poll(alerts, { timeout: 60_000 }).toEqual(["KubesweepQueueStalled"]);
  const { stdout } = await helm([
    "template",
    CHART,
    "--set",
    "keda.enabled=true",
    "--show-only",
    "templates/keda.yaml",
  ]);
  const waiting = {};
  for (const { name, metadata } of (loadAll(stdout)[0] as Json).spec.triggers) {
    waiting[name] = (await query(metadata.valueLocation)).map(({ value }) => value[1]);
  }
  expect(waiting).toEqual({ discovery: ["1"], mark: ["0"], sweep: ["0"], lifecycle: ["0"] });

  // One of everything that a panel or an alert counts: a 429, a 503, a gap, a failed delete, a failed run.
  proxy.intercept({ method: "DELETE", path: "/expired" }, ({ respond }) => respond(429), { times: 1 });
  proxy.intercept({ method: "DELETE", path: "/expired" }, ({ respond }) => respond(503), { times: 1 });
  proxy.intercept({ method: "GET", path: "/secrets" }, ({ respond }) => respond(403));
  proxy.intercept({ method: "DELETE", path: "/stuck" }, ({ respond }) => respond(422));
  spawnKubesweep(["worker", "--redis", redis.url, "--listen", worker], { kubeconfig: proxy.kubeconfig() });
  await api.api("GET", `/runs/${queued.id}?wait=30s`);
  await api.api("POST", "/runs?wait=30s", { ...policy, rule: "select" });
  await api.api("POST", "/runs?wait=30s", { ...policy, rule: "select", kinds: ["NoSuchKind"] });

  const selectors = rules.flatMap(({ expr }) => expr.match(/kubesweep_\w+(\{.*?\})?/g));
  const empty = async () => {
    const all = [...queries, ...selectors];
    const results = await Promise.all(all.map(query));
    return all.filter((_, index) => results[index].length === 0);
  };
  await expect.poll(empty, { interval: 500 }).toEqual([]);
  await expect.poll(alerts).toEqual(expect.arrayContaining(["KubesweepDeletesFailing", "KubesweepRunsFailing"]));
  expect(await alerts()).not.toContain("KubesweepDown");
});
