import { testWholeTruth } from "../support/decision/invariant.ts";

testWholeTruth({ seed: 2, trees: 80, withCustomKind: true });
