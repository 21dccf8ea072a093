import { styleText } from "node:util";

export type Style = Parameters<typeof styleText>[0];

/** Names and messages come from the cluster, and must not steer the terminal. */
export function plain(text: string): string {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ");
}

function styled(stream: NodeJS.WriteStream, style: Style | undefined, text: string): string {
  return style && stream.isTTY && stream.hasColors() ? styleText(style, text) : text;
}

/** A line for people, on stderr. */
export function say(text = "", style?: Style): void {
  process.stderr.write(`${styled(process.stderr, style, text.split("\n").map(plain).join("\n"))}\n`);
}

export function printLines(lines: string[]): void {
  process.stdout.write(lines.map((line) => `${plain(line)}\n`).join(""));
}

const ROWS_PER_WRITE = 1000;

export interface Row {
  cells: string[];
  style?: Style;
}

/** Columns that are empty in every row are left out. */
export function printTable(stream: NodeJS.WriteStream, headings: string[], rows: Row[]): void {
  if (rows.length === 0) return;
  const columns = headings.flatMap((heading, index) => {
    const width = rows.reduce((widest, { cells }) => Math.max(widest, cells[index]?.length ?? 0), 0);
    return width > 0 ? { index, width: Math.max(width, heading.length) } : [];
  });
  const line = ({ cells, style }: Row): string => {
    const padded = columns.map(({ index, width }, position) =>
      (cells[index] ?? "").padEnd(position < columns.length - 1 ? width : 0),
    );
    return `${styled(stream, style, plain(padded.join("  ").trimEnd()))}\n`;
  };
  stream.write(line({ cells: headings, style: "bold" }));
  for (let from = 0; from < rows.length; from += ROWS_PER_WRITE)
    stream.write(
      rows
        .slice(from, from + ROWS_PER_WRITE)
        .map(line)
        .join(""),
    );
}
