import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished } from "vitest";
import { ROUTES } from "../../../services/api/src/contract.ts";
import { TOKEN, test } from "../../support/services.ts";
import { reservePort } from "../../testbed/ports.ts";

test("needs the token for all but health, metrics and the dashboard's files", async ({ startService }) => {
  const { url, api } = await startService(["api"]);
  const status = async (method: string, path: string, headers = {}) =>
    (await fetch(url + path, { method, headers })).status;
  const guarded = [
    ...Object.values(ROUTES).map(({ method, path }) => [method, `/api/v1${path}`]),
    ...["GET", "POST", "DELETE"].map((method) => [method, "/api/v1/session"]),
    ...["/api/v1/openapi.json", "/queues", "/queues/api/queues", "/queues/static/favicon.ico"].map((p) => ["GET", p]),
  ];
  const strangers = [
    {},
    { authorization: `Bearer ${TOKEN}x` },
    { authorization: TOKEN },
    { cookie: `kubesweep_session=${Date.now() + 60_000}.unsigned` },
  ];
  for (const [method, path] of guarded) {
    for (const headers of strangers) expect(await status(method, path, headers), `${method} ${path}`).toBe(401);
  }
  expect((await api("GET", "/pause")).body).toEqual({ paused: false });

  for (const path of ["/healthz", "/readyz", "/metrics", "/", "/dashboard.js", "/dashboard.css", "/icon.svg"]) {
    expect(await status("GET", path), path).toBe(200);
  }
  expect(await status("GET", "/kubesweep.js")).toBe(404);
  for (const path of ["/", "/queues"]) {
    const { headers } = await fetch(url + path, { headers: { authorization: `Bearer ${TOKEN}` } });
    expect(headers.get("content-security-policy")).toMatch(/^default-src 'none'; script-src 'self';.*ancestors 'none'/);
  }
});

test("makes a token on loopback, and keeps it out of the log", async ({ startService }) => {
  const { api, process } = await startService(["api"], { env: { KUBESWEEP_TOKEN: "" } });
  const [, token] = await process.until("the link", () => /Dashboard: http\S+\/#token=(\S{32})\n/.exec(process.stderr));
  expect((await api("GET", "/runs")).status).toBe(401);
  expect((await api("GET", "/runs", undefined, { authorization: `Bearer ${token}` })).status).toBe(200);
  expect(process.stdout).not.toContain(token);
});

test("refuses any other address without a token, before it binds", async ({ kubesweep, redis }) => {
  // The port is taken, so a service that tried to bind first would complain of that instead.
  const port = await reservePort();
  const holder = createServer().listen(port, "127.0.0.1");
  onTestFinished(() => void holder.close());
  await once(holder, "listening");
  const { code, stderr } = await kubesweep(["api", "--redis", redis.url, "--listen", `0.0.0.0:${port}`], {
    env: { KUBESWEEP_TOKEN: " " },
  });
  expect(stderr).toContain(`Set KUBESWEEP_TOKEN to listen on 0.0.0.0:${port}`);
  expect(code).toBe(2);
});
