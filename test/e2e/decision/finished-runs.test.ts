import { expect } from "vitest";
import { expectFates, keptFor, made, rowOf } from "../../support/decision/fates.ts";
import { controlledBy, OLD, SELECT } from "../../support/decision/objects.ts";
import { job, persistentVolumeClaim, pod } from "../../support/objects.ts";
import { test } from "../../support/runners.ts";

test("a finished Job or a pod goes with its claims, and a running Job only with --include volumes", async ({
  runner,
  namespace,
}) => {
  const owners = [job("finished", OLD), job("running", OLD), pod("scratch", OLD)];
  for (const owner of await Promise.all(owners.map(namespace.create))) {
    await namespace.create(persistentVolumeClaim(owner.metadata.name, {}, controlledBy(owner)));
  }
  const [worker] = await made(namespace, "Pod", "job-name=finished");
  await namespace.patchStatus("Pod", worker.split("/")[1], { phase: "Succeeded" });
  await expect.poll(() => namespace.get("Job", "finished")).toHaveProperty("status.completionTime");
  const running = ["Job/running", "PersistentVolumeClaim/running"];

  const { code, report, outcomes } = await runner.sweep(SELECT);

  await expectFates(namespace, {
    live: running,
    gone: ["Job/finished", "PersistentVolumeClaim/finished", "Pod/scratch", "PersistentVolumeClaim/scratch"],
  });
  expect([code, outcomes["PersistentVolumeClaim/finished"]]).toEqual([0, "cascaded"]);
  expect(rowOf(report, "Job/running")).toMatchObject({
    ...keptFor("holds-kept", "PersistentVolumeClaim/"),
    liftedBy: "--include volumes",
  });

  await runner.sweep([...SELECT, "--include", "volumes"]);
  await expectFates(namespace, { gone: running });
});
