export interface Row {
  name: string;
  /** A row whose value is missing or NaN, as when its contender didn't run, is left out. */
  value: number | undefined;
  unit: string;
  atLeast?: number;
  atMost?: number;
  note?: string;
}

const formatNumber = (value: number) =>
  value.toLocaleString("en-US", value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });

function verdict({ value, atLeast, atMost }: Row): string {
  const bounds = [atLeast !== undefined && `≥ ${atLeast}`, atMost !== undefined && `≤ ${atMost}`].filter(Boolean);
  if (bounds.length === 0) return "";
  const isMet = value >= (atLeast ?? value) && value <= (atMost ?? value);
  return `${bounds.join(", ")} ${isMet ? "met" : "MISSED"}`;
}

export function formatTable(rows: Row[]): string {
  const measured = rows.filter(({ value }) => Number.isFinite(value));
  const lines = [
    ["FIGURE", "VALUE", "UNIT", "TARGET", "NOTE"],
    ...measured.map((row) => [row.name, formatNumber(row.value), row.unit, verdict(row), row.note ?? ""]),
  ];
  const widths = lines[0].map((_, column) => Math.max(...lines.map((cells) => cells[column].length)));
  const pad = (cell: string, column: number) => cell[column === 1 ? "padStart" : "padEnd"](widths[column]);
  return lines.map((cells) => cells.map(pad).join("  ").trimEnd()).join("\n");
}
