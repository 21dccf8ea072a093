import { Validator } from "@seriousme/openapi-schema-validator";
import Ajv from "ajv/dist/2020.js";
import { expect } from "vitest";
import { ROUTES } from "../../../services/api/src/contract.ts";
import { configMap } from "../../support/objects.ts";
import { test } from "../../support/services.ts";
import { createPolicies, seedGarbage } from "./garbage.ts";

test("answers every route as its valid OpenAPI document says", async ({ cluster, namespace, startService }) => {
  const spec = await seedGarbage(namespace, 2);
  await namespace.create(configMap("precious", { app: "shop", "kubesweep.dev/keep": "true" }));
  await createPolicies(cluster, namespace, { nightly: { ...spec, schedule: "0 3 * * *" }, once: spec });
  const { api } = await startService(["serve"]);
  const { body: document } = await api("GET", "/openapi.json");
  expect(await new Validator().validate(structuredClone(document))).toEqual({ valid: true });

  const ajv = new Ajv({ strict: false });
  const called = new Set<string>();
  async function conforming(name: keyof typeof ROUTES, status: number, { id = "", query = "", body } = {}) {
    const { method, path } = ROUTES[name];
    const answer = await api(method, path.replace(":id", id) + query, body);
    const { responses } = document.paths[`/api/v1${path.replace(":id", "{id}")}`][method.toLowerCase()];
    const { schema } = (responses[status] ?? responses.default).content["application/json"];
    expect([answer.status, ajv.validate(schema, answer.body) || ajv.errors], name).toEqual([status, true]);
    called.add(name);
    return answer.body;
  }

  const { id } = await conforming("submit", 202, { query: "?action=approve", body: spec });
  expect(await conforming("get", 200, { id, query: "?wait=1m" })).toMatchObject({ state: "held", total: 3 });
  await conforming("explain", 200, { query: "?kind=cm&name=precious" });
  await expect
    .poll(async () => (await conforming("overview", 200)).policies.filter((p) => p.namespace === namespace.name))
    .toMatchObject([{ nextRunTime: expect.any(String) }, { lastRun: { state: "done" }, ready: { status: "True" } }]);
  await conforming("approve", 200, { id });
  expect((await conforming("get", 200, { id, query: "?wait=1m" })).counts.deleted).toBe(2);
  expect((await conforming("explain", 200, { query: "?kind=cm&name=old-000" })).deletion.runId).toBe(id);
  expect((await conforming("restore", 200, { id })).counts.restored).toBe(2);
  await conforming("submit", 200, { query: "?action=report&wait=1m", body: spec });
  await conforming("approve", 409, { id });
  for (const name of ["cancel", "list", "pause", "paused", "resume", "overview"] as const) {
    await conforming(name, 200, { id });
  }
  expect([...called].sort()).toEqual(Object.keys(ROUTES).sort());
});

test("counts a run in metrics whose labels name nothing in the cluster", async ({ namespace, startService }) => {
  const spec = await seedGarbage(namespace, 3);
  const { api, url } = await startService(["serve"]);
  const { body: report } = await api("POST", "/runs?wait=1m&action=delete", spec);
  const scrape = async () => (await fetch(`${url}/metrics`)).text();
  await expect.poll(scrape).toContain('kubesweep_run_duration_seconds_count{rule="select",state="done"}');

  const metrics = await scrape();
  expect(metrics).toMatch(/^kubesweep_objects_total{outcome="deleted",reason="selected"} 3$/m);
  expect(metrics).toMatch(/^kubesweep_api_requests_total{method="DELETE",code="200"} \d+$/m);
  expect(metrics).toMatch(/^kubesweep_queue_depth{queue="sweep",state="waiting"} 0$/m);
  const ours = metrics.match(/^kubesweep_.*/gm).join("\n");
  const labels = new Set(ours.match(/\w+(?==")/g));
  expect([...labels].sort()).toEqual(["code", "le", "method", "outcome", "queue", "reason", "rule", "state"]);
  for (const name of [namespace.name, "old-000", "ConfigMap", report.id]) expect(metrics).not.toContain(name);
});
