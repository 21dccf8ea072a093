import { readdirSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { type Settings, withBench } from "./bench.ts";
import { formatTable } from "./table.ts";

const USAGE = "npm run bench -- [SCENARIO...] [--rounds 3] [--scale 1] [--only CONTENDER,...]";

const folder = new URL("scenarios/", import.meta.url);
const known = readdirSync(folder).map((file) => file.replace(/\.ts$/, ""));

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: "string" },
    scale: { type: "string", default: "1" },
    only: { type: "string" },
    help: { type: "boolean" },
  },
});
const settings: Settings = {
  rounds: Number(values.rounds ?? 3),
  scale: Number(values.scale),
  only: values.only?.split(","),
};

const isValid = positionals.every((name) => known.includes(name)) && settings.rounds >= 1 && settings.scale > 0;
if (values.help || !isValid) {
  console.error(`Usage: ${USAGE}\nScenarios: ${known.join(", ")}`);
  process.exit(values.help ? 0 : 2);
}

const machine = `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}`;
console.log(`${machine}. Scale: ${settings.scale}.`);

for (const name of positionals.length > 0 ? positionals : known) {
  const scenario = await import(new URL(`${name}.ts`, folder).href);
  const rounds = values.rounds ? settings.rounds : (scenario.rounds ?? settings.rounds);
  console.log(`\n${name}: ${scenario.title} (rounds: ${rounds})\n`);
  console.log(formatTable(await withBench({ ...settings, rounds, controllers: scenario.controllers }, scenario.run)));
}
