import { type Browser, chromium, type Locator, type Page } from "playwright-core";
import { expect } from "vitest";
import which from "which";
import { test as base, type Service, TOKEN } from "./services.ts";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const MISSING = "No Chromium was found. Put chromium on PATH, or set KUBESWEEP_TEST_CHROMIUM to its path.";

const executablePath =
  process.env.KUBESWEEP_TEST_CHROMIUM || NAMES.map((name) => which.sync(name, { nothrow: true })).find(Boolean);

interface Fixtures {
  browser: Browser;
  /** The test fails if this page throws, breaks its Content-Security-Policy or asks another origin for anything. */
  page: Page;
  /** Signs in, and goes to an address of the dashboard such as `/runs`. */
  open(service: Service, address?: string): Promise<void>;
}

const withBrowser = base.extend<Fixtures>({
  browser: [
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
    async ({}, use) => {
      if (!executablePath) throw new Error(MISSING);
      const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
      await use(browser);
      await browser.close();
    },
    { scope: "worker" },
  ],

  page: async ({ browser }, use) => {
    const page = await (await browser.newContext()).newPage();
    const faults: string[] = [];
    const origins = new Set<string>();
    page.on("pageerror", ({ message }) => faults.push(message));
    page.on("console", (line) => /Content.Security.Policy|Trusted/i.test(line.text()) && faults.push(line.text()));
    page.on("request", (request) => origins.add(new URL(request.url()).origin));
    await use(page);
    await page.context().close();
    expect(faults).toEqual([]);
    expect([...origins].slice(1)).toEqual([]);
  },

  open: ({ page }, use) =>
    use(async ({ url }, address = "/") => {
      await page.request.post(`${url}/api/v1/session`, { headers: { authorization: `Bearer ${TOKEN}` } });
      await page.goto(`${url}/#${address}`);
    }),
});

const isSkipped = !executablePath && process.env.KUBESWEEP_TEST_REQUIRE_BROWSER !== "1";
if (isSkipped) process.stderr.write(`\nThe dashboard's tests are SKIPPED. ${MISSING}\n\n`);

export const test = withBrowser.skipIf(isSkipped);

/** Polls the text that a user sees in an element. */
export const textOf = (locator: Locator) =>
  expect.poll(async () => (await locator.allInnerTexts()).join(" ").replace(/\s+/g, " "));

export const button = (within: Page | Locator, name: string): Locator =>
  within.getByRole("button", { name, exact: true });

export const card = (page: Page, name: string): Locator => page.getByRole("region", { name, exact: true });
