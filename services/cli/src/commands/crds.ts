import { conditionalTtlCrd } from "@kubesweep/conditional-ttl";
import { policyCrds } from "@kubesweep/policy";
import { dump } from "js-yaml";

export function printCrds({ policiesOnly }: { policiesOnly?: boolean }): void {
  const crds = policiesOnly ? policyCrds() : [...policyCrds(), conditionalTtlCrd()];
  process.stdout.write(crds.map((crd) => dump(crd, { noRefs: true, lineWidth: 120 })).join("---\n"));
}
