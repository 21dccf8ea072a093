import { RemoteRuns } from "@kubesweep/api/client";
import { follow } from "@kubesweep/run";
import { collect } from "../collect.ts";
import type { OutputFlags } from "../flags.ts";
import { printJson } from "../print/json.ts";
import { printNames, printTotals } from "../print/report.ts";
import { say } from "../print/text.ts";
import { openSession } from "../session.ts";

type Flags = OutputFlags & { remote: string };

export async function approve(id: string, flags: Flags): Promise<void> {
  const session = await openSession(flags);
  await collect(session, [{ begin: () => session.runs.approve(id).then(() => id) }], flags);
}

export async function cancel(id: string, flags: Flags): Promise<void> {
  const { runs, again } = await openSession(flags);
  await follow(runs, id, { signal: AbortSignal.abort() });
  const report = await runs.get(id, flags.output === "table" ? { limit: 0 } : {});
  if (flags.output === "json") await printJson(report);
  if (flags.output === "name") printNames(report);
  if (report.state !== "cancelled") say("The run had already ended.");
  printTotals(report, again, true);
}

export async function setPaused(paused: boolean, { remote }: Flags): Promise<void> {
  await new RemoteRuns(remote, process.env.KUBESWEEP_TOKEN).setPaused(paused);
  say(
    paused
      ? "Paused. No worker deletes anything until `kubesweep resume`."
      : "Resumed. The runs that the pause held go on.",
  );
}
