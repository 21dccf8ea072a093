import { createBullBoard } from "@bull-board/api";
import { BullMQAdapter } from "@bull-board/api/bullMQAdapter";
import { FastifyAdapter } from "@bull-board/fastify";
import type { Backend } from "@kubesweep/queue";
import type { FastifyInstance } from "fastify";
import { restrictBrowsers } from "./browser-rules.ts";

const OUTSIDE_LINK = /<link [^>]*href="https?:[^>]*>/g;

/** Bull Board, at the prefix of `scope`. It only reads: a job retried or removed by hand would strand its run. */
export async function addBullBoard(scope: FastifyInstance, { queues }: Backend): Promise<void> {
  const serverAdapter = new FastifyAdapter().setBasePath(scope.prefix);
  createBullBoard({
    serverAdapter,
    queues: Object.values(queues.all).map((queue) => new BullMQAdapter(queue, { readOnlyMode: true })),
    options: {
      uiConfig: { boardTitle: "kubesweep", hideDocsLink: true, miscLinks: [{ text: "Dashboard", url: "/" }] },
    },
  });
  restrictBrowsers(scope, { "style-src": "'self' 'unsafe-inline'", "img-src": "'self' data:", "base-uri": "'self'" });
  // Its page asks for web fonts, and has no setting against that.
  scope.addHook("onSend", async (_, reply, payload) =>
    typeof payload === "string" && String(reply.getHeader("content-type")).startsWith("text/html")
      ? payload.replace(OUTSIDE_LINK, "")
      : payload,
  );
  await scope.register(serverAdapter.registerPlugin());
}
