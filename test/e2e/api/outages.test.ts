import { expect } from "vitest";
import { test } from "../../support/services.ts";

test("answers 503 within seconds while Redis is down, and recovers", async ({ redis, startService }) => {
  const { api, url } = await startService(["api"]);
  const policy = { rule: "pods", namespaces: ["shop"], action: "report" };
  const { id } = (await api("POST", "/runs", policy)).body;
  const waiting = api("GET", `/runs/${id}?wait=5m`);
  await redis.kill();
  await expect.poll(async () => (await fetch(`${url}/readyz`)).status).toBe(503);

  const began = performance.now();
  const answers = await Promise.all([
    waiting,
    api("POST", "/runs", policy),
    api("POST", `/runs/${id}/cancel`),
    ...["/runs", "/overview", "/pause", "/explain?kind=cm&name=a"].map((path) => api("GET", path)),
  ]);
  expect(performance.now() - began).toBeLessThan(8000);
  const error = { reason: "unreachable", message: expect.stringContaining("Redis") };
  expect(answers).toEqual(answers.map(() => ({ status: 503, body: { error } })));
  for (const path of ["/healthz", "/metrics", "/"]) expect((await fetch(url + path)).status, path).toBe(200);

  await redis.restart();
  await expect.poll(async () => (await api("GET", "/runs")).body).toMatchObject([{ id }]);
});

test("gives the overview, with a note, while the cluster doesn't answer", async ({ proxy, startService }) => {
  proxy.intercept({}, (exchange) => exchange.hang());
  const { api } = await startService(["api"], { kubeconfig: proxy.kubeconfig() });
  expect(await api("GET", "/overview")).toMatchObject({
    status: 200,
    body: { queues: { sweep: { waiting: 0 } }, notes: [expect.stringContaining("not answering")] },
  });
});
