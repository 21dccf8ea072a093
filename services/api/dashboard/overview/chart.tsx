import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Overview } from "../../src/contract.ts";
import { counted, grouped } from "../numbers.ts";
import { Card } from "../parts/card.tsx";
import { Choice } from "../parts/choice.tsx";
import { barsOf, ceilingOf } from "./bars.ts";

const BARS = 60;
const LABEL_EVERY = 12;
const SPANS = [1, 6, 24].map((hours) => ({ value: hours, text: `${hours}h` }));

const clock = (time: number): string => new Date(time).toLocaleTimeString([], { timeStyle: "short" });

export function DeletesChart({ deletes }: Pick<Overview, "deletes">): VNode {
  const now = Date.now();
  const [chosen, choose] = useState<number>();
  // Until one is chosen, the shortest span that shows everything.
  const age = deletes[0] ? now - Date.parse(deletes[0].at) : 0;
  const hours = chosen ?? SPANS.find(({ value }) => age < value * 3_540_000)?.value ?? 24;
  const stepMs = (hours * 3_600_000) / BARS;
  const bars = barsOf(deletes, BARS, stepMs, now);
  const total = bars.reduce((sum, { count }) => sum + count, 0);
  const top = ceilingOf(Math.max(...bars.map(({ count }) => count)));
  const span = hours === 1 ? "hour" : `${hours} hours`;

  return (
    <Card title="Deletes over time" tools={<Choice label="Span" options={SPANS} chosen={hours} onChoose={choose} />}>
      <div class="chart" role="img" aria-label={`${counted(total, "object")} deleted in the last ${span}`}>
        <div class="axis">
          {[top, top / 2, 0].map((value) => (
            <span key={value}>{grouped(value)}</span>
          ))}
        </div>
        <div class="plot">
          {total === 0 && <p class="empty">Nothing was deleted in the last {span}.</p>}
          {bars.map(({ from, count }, index) => (
            <div key={from} title={`${clock(from)} to ${clock(from + stepMs)}: ${grouped(count)} deleted`}>
              {count > 0 && <i style={{ height: `${(100 * count) / top}%` }} />}
              {index % LABEL_EVERY === LABEL_EVERY / 2 && <span>{clock(from)}</span>}
            </div>
          ))}
        </div>
      </div>
    </Card>
  );
}
