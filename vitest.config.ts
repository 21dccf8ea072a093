import { defineConfig } from "vitest/config";

/** Without isolation, a worker keeps its control plane and its Redis from one file to the next. */
const onTestbed = (name: string, testTimeout: number) => ({
  test: {
    name,
    include: [`test/${name}/**/*.test.ts`],
    globalSetup: "test/support/global-setup.ts",
    isolate: false,
    testTimeout,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 50 } },
  },
});

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      { test: { name: "unit", include: ["{packages,services}/**/*.test.ts"], isolate: false, testTimeout: 20_000 } },
      onTestbed("e2e", 90_000),
      onTestbed("faults", 240_000),
    ],
  },
});
