import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Overview } from "../../src/contract.ts";
import { counted, grouped } from "../numbers.ts";
import { Card } from "../parts/card.tsx";
import { Choice } from "../parts/choice.tsx";
import { barsOf, ceilingOf } from "./bars.ts";

const MINUTE_MS = 60_000;
const LABELS = 6;
const DAY = { hours: 24, barMinutes: 20 };
const SPANS = [{ hours: 1, barMinutes: 1 }, { hours: 6, barMinutes: 5 }, DAY];
const OPTIONS = SPANS.map((value) => ({ value, text: `${value.hours}h` }));

const clock = (time: number): string => new Date(time).toLocaleTimeString([], { timeStyle: "short" });

export function DeletesChart({ deletes }: Pick<Overview, "deletes">): VNode {
  const now = Date.now();
  const [chosen, choose] = useState<typeof DAY>();
  // Until one is chosen, the shortest span that shows everything.
  const ageMinutes = deletes[0] ? (now - Date.parse(deletes[0].at)) / MINUTE_MS : 0;
  const shown = chosen ?? SPANS.find(({ hours, barMinutes }) => ageMinutes < hours * 60 - barMinutes) ?? DAY;
  const { hours, barMinutes } = shown;
  const stepMs = barMinutes * MINUTE_MS;
  const bars = barsOf(deletes, (hours * 60) / barMinutes, stepMs, now);
  const isLabelled = (time: number): boolean => time % ((bars.length / LABELS) * stepMs) === 0;
  const total = bars.reduce((sum, { count }) => sum + count, 0);
  const top = ceilingOf(Math.max(...bars.map(({ count }) => count)));
  const span = hours === 1 ? "hour" : `${hours} hours`;

  return (
    <Card title="Deletes over time" tools={<Choice label="Span" options={OPTIONS} chosen={shown} onChoose={choose} />}>
      <div class="chart" role="img" aria-label={`${counted(total, "object")} deleted in the last ${span}`}>
        <div class="axis">
          {[top, top / 2, 0].map((value) => (
            <span key={value}>{grouped(value)}</span>
          ))}
        </div>
        <div class="plot">
          {total === 0 && <p class="empty">Nothing was deleted in the last {span}.</p>}
          {bars.map(({ from, count }) => (
            <div key={from} title={`${clock(from)} to ${clock(from + stepMs)}: ${grouped(count)} deleted`}>
              {count > 0 && <i style={{ height: `${(100 * count) / top}%` }} />}
              {isLabelled(from) && <span>{clock(from)}</span>}
            </div>
          ))}
        </div>
      </div>
    </Card>
  );
}
