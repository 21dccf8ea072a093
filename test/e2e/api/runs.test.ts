import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { expect } from "vitest";
import { LARGEST_BODY_BYTES } from "../../../services/api/src/limits.ts";
import { TOKEN, test } from "../../support/services.ts";
import { seedGarbage } from "./garbage.ts";

test("runs a JSON or YAML policy on each of its clusters, and pages the report", async ({
  cluster,
  namespace,
  startService,
}) => {
  const spec = { ...(await seedGarbage(namespace, 12)), action: "report" };
  const kubeconfig = cluster.kubeconfig(["east", "west"].map((name) => ({ name, namespace: namespace.name })));
  const { api } = await startService(["serve"], { kubeconfig });

  const yaml = `\ufeff${Object.entries(spec)
    .map(([field, value]) => `${field}: ${JSON.stringify(value)}\r\n`)
    .join("")}`;
  const document = {
    apiVersion: "kubesweep.dev/v1alpha1",
    kind: "ClusterSweepPolicy",
    metadata: { name: "old" },
    spec,
  };
  for (const [body, type] of [
    [spec, "application/json"],
    [`\ufeff${JSON.stringify(document)}`, "application/json; charset=utf-8"],
    [yaml, "application/yaml"],
    [yaml, "application/x-www-form-urlencoded"],
  ]) {
    const answer = await api("POST", "/runs?wait=1m", body, { "content-type": type });
    expect(answer, type).toMatchObject({ status: 200, body: { state: "done", counts: { planned: 12, deleted: 0 } } });
  }

  const both = await api("POST", "/runs?wait=1m", { ...spec, clusters: ["east", "west"] });
  expect(both.body).toMatchObject(["east", "west"].map((name) => ({ cluster: name, state: "done", total: 12 })));

  const page = async (query: string) => {
    const { body } = await api("GET", `/runs/${both.body[0].id}?${query}`);
    return [body.total, ...body.objects.map(({ name }) => name)];
  };
  expect(await page("limit=2&offset=9")).toEqual([12, "old-009", "old-010"]);
  expect(await page("offset=12")).toEqual([12]);
  expect(await page("search=OLD-01&offset=1")).toEqual([2, "old-011"]);
  expect(await page("outcome=kept")).toEqual([0]);
  expect((await api("GET", "/runs?policy=old")).body).toMatchObject([{ policy: "old", objects: [] }]);
  expect((await api("GET", "/runs?limit=2")).body).toHaveLength(2);
});

const POLICY = { rule: "select", namespaces: ["shop"], selector: "app=shop", action: "delete" };

test("starts one run for an Idempotency-Key, and answers 202 until it settles", async ({ startService }) => {
  // With no worker, a run stays under way.
  const { api } = await startService(["api"]);
  const submit = (policy: object, query = "") =>
    api("POST", `/runs${query}`, policy, { "idempotency-key": "deploy-7" });
  const [first, ...repeats] = await Promise.all([submit(POLICY), submit(POLICY), submit(POLICY)]);
  expect(first).toMatchObject({ status: 202, body: { ids: [first.body.id] } });
  expect(repeats).toEqual([first, first]);
  expect(await submit(POLICY, "?wait=50ms")).toMatchObject({
    status: 202,
    body: { id: first.body.id, state: "discovering" },
  });
  expect((await submit({ ...POLICY, selector: "app=cart" })).status).toBe(409);
  expect((await api("POST", `/runs/${first.body.id}/approve`)).status).toBe(409);
  expect((await api("GET", "/runs")).body).toHaveLength(1);
});

test("refuses a bad request with what to mend, and starts nothing", async ({ startService }) => {
  const { api, url } = await startService(["serve"]);
  const refusals: [number, RegExp, ...Parameters<typeof api>][] = [
    [400, /needs an action/, "POST", "/runs", { ...POLICY, action: undefined }],
    [400, /selector/, "POST", "/runs", { ...POLICY, selecter: "a=b" }],
    [400, /request body:\d/, "POST", "/runs", "rule: [select"],
    ...["", "null", "7", "[]", "rule: pods\n---\nrule: pods"].map((body) => [400, /body/, "POST", "/runs", body]),
    [400, /not a duration/, "POST", "/runs?wait=30", POLICY],
    [400, /wiat/, "POST", "/runs?wiat=30s", POLICY],
    [400, /limit/, "GET", "/runs/0123?limit=10001"],
    [400, /name/, "GET", "/explain?kind=cm"],
    [404, /no run 0123/, "GET", "/runs/0123?wait=1m"],
    ...["approve", "cancel", "restore"].map((verb) => [404, /run 0123/, "POST", `/runs/0123/${verb}`]),
  ];
  for (const [status, message, ...call] of refusals) {
    const error = { message: expect.stringMatching(message) };
    expect.soft(await api(...call), JSON.stringify(call)).toMatchObject({ status, body: { error } });
  }

  // Announced and not sent: the answer must not wait for the body.
  const headers = { authorization: `Bearer ${TOKEN}`, "content-length": LARGEST_BODY_BYTES + 1 };
  const oversize = request(`${url}/api/v1/runs`, { method: "POST", headers });
  oversize.flushHeaders();
  const [response] = await once(oversize, "response");
  expect([response.statusCode, (await json(response)).error.message]).toEqual([413, expect.stringMatching(/16 MiB/)]);
  oversize.destroy();
  expect((await api("GET", "/runs?policy=select")).body).toEqual([]);
});
