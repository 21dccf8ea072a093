import type { ComponentChildren, VNode } from "preact";

export interface Column<Row> {
  title: string;
  cell(row: Row): ComponentChildren;
  style?: "number" | "prose";
}

interface Props<Row> {
  rows: Row[];
  columns: Column<Row>[];
  keyOf(row: Row): string;
  /** In place of a table with no rows. */
  empty: ComponentChildren;
}

export function Table<Row>({ rows, columns, keyOf, empty }: Props<Row>): VNode {
  if (rows.length === 0) return <p class="empty">{empty}</p>;
  return (
    <div class="scrolls">
      <table class={columns.some(({ style }) => style === "prose") ? "wide" : undefined}>
        <thead>
          <tr>
            {columns.map(({ title, style }) => (
              <th key={title} scope="col" class={style}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(({ title, style, cell }) => (
                <td key={title} class={style} data-title={title}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
