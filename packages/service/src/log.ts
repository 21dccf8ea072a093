import { type Logger, pino } from "pino";

/** JSON lines on stdout. Those of one tick are one write, since a batch logs a line for each of its deletes. */
export function openLog(level: string): Logger {
  const { stdout } = process;
  const write = (line: string): void => {
    if (stdout.writableCorked === 0) {
      stdout.cork();
      process.nextTick(() => stdout.uncork());
    }
    stdout.write(line);
  };
  return pino(
    { level, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (label) => ({ level: label }) } },
    { write },
  );
}
