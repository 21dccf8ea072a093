import { once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import type { Json } from "../testbed/api.ts";
import { installCrds } from "./custom-resources.ts";
import { configMap } from "./objects.ts";
import { test as base } from "./services.ts";

/** A CloudEvent receiver on loopback. */
export interface Sink {
  origin: string;
  received: { path: string; headers: IncomingHttpHeaders; body: Json }[];
  /** What it answers from now on. */
  answer: number | "never";
}

interface Fixtures {
  crds: undefined;
  sink: Sink;
  /** Installs a release that holds the ConfigMap NAME. Its pre-delete hook leaves the ConfigMap NAME-hook behind. */
  installRelease(name: string): Promise<void>;
}

/** For tests of custom resources: the CRDs are installed. */
export const test = base.extend<Fixtures>({
  crds: [
    async ({ cluster }, use) => {
      await installCrds(cluster);
      await use(undefined);
    },
    { auto: true },
  ],

  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
  sink: async ({}, use) => {
    const server = createServer(async (request, response) => {
      sink.received.push({ path: request.url, headers: request.headers, body: await json(request).catch(() => null) });
      if (sink.answer !== "never") response.writeHead(sink.answer, { location: "/elsewhere" }).end();
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const sink: Sink = { origin, received: [], answer: 200 };
    await use(sink);
    server.close().closeAllConnections();
  },

  installRelease: ({ home, helm }, use) =>
    use(async (name) => {
      const chart = join(home, `chart-${name}`);
      const hook = configMap(`${name}-hook`, {}, { metadata: { annotations: { "helm.sh/hook": "pre-delete" } } });
      await mkdir(join(chart, "templates"), { recursive: true });
      await writeFile(join(chart, "Chart.yaml"), JSON.stringify({ apiVersion: "v2", name, version: "1.0.0" }));
      await writeFile(join(chart, "templates", "content.yaml"), JSON.stringify(configMap(name), null, 2));
      await writeFile(join(chart, "templates", "hook.yaml"), JSON.stringify(hook, null, 2));
      const { code, stderr } = await helm(["install", name, chart]);
      if (code !== 0) throw new Error(stderr);
    }),
});
