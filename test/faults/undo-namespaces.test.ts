import { expect } from "vitest";
import { json, outcomesOf } from "../e2e/undo/fixtures.ts";
import { inBothPlaces } from "../e2e/undo/places.ts";
import { outputOf, writeChart } from "../support/decision/charts.ts";
import { expectFates, made, phaseOf } from "../support/decision/fates.ts";
import { configMap, deployment, secret, service } from "../support/objects.ts";
import { uniqueName } from "../testbed/identities.ts";
import { until } from "../testbed/poll.ts";

inBothPlaces((test) => {
  test("an expired preview that is restored at once comes back whole, and Helm upgrades it", async ({
    cluster,
    place,
    proxy,
    helm,
    home,
  }) => {
    const batch = uniqueName("batch");
    const annotations = { "kubesweep.dev/expires": "2020-01-01" };
    const preview = await cluster.createNamespace({ labels: { batch }, annotations });
    const settings = configMap("settings", {}, { data: { tag: "{{ .Values.tag }}" } });
    const chart = await writeChart(home, "shop", [settings, secret("login"), service("web"), deployment("web")]);
    const release = ["shop", chart, "-n", preview.name];
    await outputOf(helm(["install", ...release, "--set", "tag=a"]));
    const [oldPod] = await made(preview, "Pod", "workload=web");
    const defaultAccount = () => until("the default account", () => preview.get("ServiceAccount", "default"));
    const imagePullSecrets = [{ name: "registry" }];
    await defaultAccount();
    await preview.patch("ServiceAccount", "default", { imagePullSecrets });
    // Kubernetes' controller is usually the first to make this account, and here it always is.
    proxy.intercept({ method: "POST", path: "/serviceaccounts" }, defaultAccount);
    const { id } = await json(place.cli, ["expired", "-A", "--kinds", "ns", "-l", `batch=${batch}`, "--yes"]);
    expect(await phaseOf(cluster, preview.name)).toBe("Terminating");

    const result = await json(place.cli, ["restore", id, "--yes"]);

    expect(await phaseOf(cluster, preview.name)).toBe("Active");
    await expectFates(preview, { live: ["ConfigMap/settings", "Secret/login", "Service/web", "Deployment/web"] });
    expect(outcomesOf(result), "a controller makes its own pods again").not.toHaveProperty([oldPod]);
    await made(preview, "Pod", "workload=web");
    expect(await defaultAccount()).toMatchObject({ imagePullSecrets });
    await outputOf(helm(["upgrade", ...release, "--set", "tag=b"]));
    expect((await preview.get("ConfigMap", "settings")).data.tag).toBe("b");
    expect(await preview.names("Secret", "owner=helm")).toHaveLength(2);
  });
});
