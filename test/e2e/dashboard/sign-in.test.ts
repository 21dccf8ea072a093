import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished } from "vitest";
import { button, test, textOf } from "../../support/browser.ts";
import { TOKEN } from "../../support/services.ts";

test("trades the token for a cookie that scripts can't read, and that opens Bull Board", async ({
  page,
  startService,
}) => {
  const { url, api } = await startService(["api"]);
  const { body: run } = await api("POST", "/runs", { rule: "pods", namespaces: ["shop"], action: "report" });
  await page.goto(`${url}/queues`);
  await page.getByLabel("Token").fill("wrong");
  await page.keyboard.press("Enter");
  await textOf(page.getByRole("alert")).toContain("not this service's token");
  expect(await page.context().cookies()).toEqual([]);

  await page.getByLabel("Token").fill(TOKEN);
  await page.keyboard.press("Enter");
  await textOf(page.getByRole("main")).toContain("No worker is running");
  const cookies = await page.context().cookies();
  expect(cookies).toMatchObject([{ httpOnly: true, sameSite: "Strict" }]);
  expect(cookies[0].value).not.toContain(TOKEN);
  expect(await page.evaluate(() => [document.cookie, localStorage.length, sessionStorage.length])).toEqual(["", 0, 0]);

  await page.getByRole("link", { name: "Queues" }).click();
  await page.waitForURL(/queues/);
  for (const queue of ["discovery", "mark", "sweep", "lifecycle"]) await textOf(page.locator("#root")).toContain(queue);
  await page.goto(`${url}/queues/queue/discovery?status=prioritized`);
  await textOf(page.locator("#root")).toContain(run.id);
  const emptied = await page.evaluate(
    async () => (await fetch("/queues/api/queues/sweep/empty", { method: "PUT" })).ok,
  );
  expect(emptied).toBe(false);

  await page.goto(url);
  await button(page, "Sign out").click();
  await textOf(page.getByRole("heading")).toContain("Sign in");
  expect(await page.context().cookies()).toEqual([]);
});

test("takes the token of a sign-in link out of the address before it is answered", async ({ page, startService }) => {
  const { url, process } = await startService(["api"], { env: { KUBESWEEP_TOKEN: "" } });
  const [link] = await process.until("the link", () => /http\S+#token=\S+/.exec(process.stderr));
  const held = [];
  await page.route("**/session", (route) => held.push(route), { times: 1 });
  await page.goto(link);
  const signingIn = await process.until("the sign-in request", () => held[0]);
  expect(await page.evaluate(() => location.href)).toBe(`${url}/#/`);
  await signingIn.continue();
  await textOf(page.getByRole("heading", { level: 1 })).toBe("Overview");

  await page.context().clearCookies();
  await textOf(page.getByRole("alert")).toBe("Your session has ended.");
  await page.goto(link);
  await textOf(page.getByRole("heading", { level: 1 })).toBe("Overview");
  expect(await page.evaluate(() => location.href)).toBe(`${url}/#/`);
});

test("lets a page on another port change nothing and frame nothing", async ({ page, open, startService }) => {
  const service = await startService(["api"]);
  await open(service);
  // Another port is the same site, so the browser sends it the cookie whatever SameSite says.
  const neighbour = createServer((_, response) =>
    response
      .setHeader("content-type", "text/html")
      .end(`<iframe src="${service.url}"></iframe><form method="post" action="${service.url}/api/v1/pause"></form>`),
  ).listen(0, "127.0.0.1");
  onTestFinished(() => void neighbour.close().closeAllConnections());
  await once(neighbour, "listening");
  const other = await page.context().newPage();
  await other.goto(`http://127.0.0.1:${neighbour.address().port}`);
  expect(other.frames()[1].url()).not.toContain(service.url);

  const body = JSON.stringify({ rule: "pods", namespaces: ["shop"], action: "delete" });
  await other.evaluate(
    ([target, body]) => fetch(target, { method: "POST", mode: "no-cors", credentials: "include", body }).catch(String),
    [`${service.url}/api/v1/runs`, body],
  );
  await other.evaluate(() => document.forms[0].submit());
  await other.waitForURL(/pause/);
  await textOf(other.locator("body")).toContain("another site changes nothing");
  expect((await service.api("GET", "/runs")).body).toEqual([]);
  expect((await service.api("GET", "/pause")).body).toEqual({ paused: false });
});
