import { testWholeTruth } from "../../support/decision/invariant.ts";

testWholeTruth({ seed: 32, trees: 12 });
