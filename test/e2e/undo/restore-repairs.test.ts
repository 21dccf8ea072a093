import { expect } from "vitest";
import { expectFates, made } from "../../support/decision/fates.ts";
import { annotatedWith, persistentVolume } from "../../support/decision/objects.ts";
import { configMap, job, persistentVolumeClaim, pod } from "../../support/objects.ts";
import { uniqueName } from "../../testbed/identities.ts";
import { KEEP_UNTIL, OLD, outcomesOf } from "./fixtures.ts";
import { test } from "./places.ts";

/** The API server counts the keys and the values. */
const ANNOTATION_BYTES = 256 * 1024;

test("an object at the annotation limit comes back whole, and a label keeps it from the next run", async ({
  namespace,
  place,
}) => {
  const annotations = { full: "x".repeat(ANNOTATION_BYTES - "full".length) };
  await namespace.create(configMap("full", OLD, annotatedWith(annotations)));
  const { id } = await place.collect("old");

  expect((await place.library.restore(id)).objects).toMatchObject([{ outcome: "restored" }]);

  const { metadata } = await namespace.get("ConfigMap", "full");
  expect(metadata.annotations).toEqual(annotations);
  expect(metadata.labels).toEqual({ ...OLD, [KEEP_UNTIL]: expect.any(String) });
  expect((await place.collect("old")).objects).toMatchObject([{ outcome: "kept", reason: "keep-marker" }]);
});

test("a finished Job or pod is restored only when it is named", async ({ namespace, place }) => {
  await namespace.createMany([
    job("finished", OLD),
    job("waiting", OLD, { spec: { suspend: true } }),
    pod("finished", OLD, { status: { phase: "Failed" } }),
  ]);
  const [worker] = await made(namespace, "Pod", "job-name=finished");
  await namespace.patchStatus("Pod", worker.split("/")[1], { phase: "Succeeded" });
  await expect.poll(() => namespace.get("Job", "finished")).toHaveProperty("status.completionTime");
  const { id } = await place.collect("old", { kinds: ["Job", "Pod"] });
  await expectFates(namespace, { gone: ["Job/finished", "Job/waiting", "Pod/finished", worker] });

  const result = await place.library.restore(id);

  expect(outcomesOf(result)).toEqual({
    "Job/finished": "skipped",
    "Job/waiting": "restored",
    "Pod/finished": "skipped",
  });
  expect(result.counts).toMatchObject({ restored: 1, skipped: 2, failed: 0 });
  expect([await namespace.names("Job"), await namespace.names("Pod")]).toEqual([["waiting"], []]);

  await place.library.restore(id, { objects: ["job/finished", "pod/finished"] });
  await expectFates(namespace, { live: ["Job/finished", "Pod/finished"] });
});

test("a claim comes back unbound if its volume is gone, and names a volume that is still there", async ({
  cluster,
  namespace,
  place,
}) => {
  const bind = async (name: string, persistentVolumeReclaimPolicy: string) => {
    const volumeName = uniqueName("volume");
    const { metadata } = await namespace.create(
      persistentVolumeClaim(name, OLD, {
        ...annotatedWith({ "pv.kubernetes.io/bind-completed": "yes" }),
        spec: { volumeName },
        status: { phase: "Bound" },
      }),
    );
    const claimRef = { kind: "PersistentVolumeClaim", namespace: namespace.name, name, uid: metadata.uid };
    await cluster.create(persistentVolume(volumeName, {}, { claimRef, persistentVolumeReclaimPolicy }));
    return volumeName;
  };
  const [destroyed, retained] = [await bind("destroyed", "Delete"), await bind("retained", "Retain")];
  const { id } = await place.collect("old", { kinds: ["PersistentVolumeClaim"] });
  // The testbed has no provisioner to delete it.
  await cluster.delete("PersistentVolume", destroyed);
  await expectFates(namespace, {
    gone: ["PersistentVolumeClaim/destroyed", "PersistentVolumeClaim/retained", `PersistentVolume/${destroyed}`],
  });

  const result = await place.library.restore(id);

  const volumeOf = async (name: string) => (await namespace.get("PersistentVolumeClaim", name)).spec.volumeName;
  expect([await volumeOf("destroyed"), await volumeOf("retained")]).toEqual([undefined, retained]);
  expect(outcomesOf(result)[`PersistentVolume/${destroyed}`]).toBe("skipped");
  expect(await cluster.get("PersistentVolume", destroyed)).toBeUndefined();
});
