import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { grouped } from "../numbers.ts";

interface Props {
  offset: number;
  size: number;
  total: number;
  onTurn(offset: number): void;
}

export function Pager({ offset, size, total, onTurn }: Props): VNode | null {
  const last = Math.max(0, Math.ceil(total / size) - 1) * size;
  // The rows of a live run move out from under a filter.
  useEffect(() => {
    if (offset > last) onTurn(last);
  }, [offset, last]);
  if (total <= size) return null;

  const turns = { First: 0, Previous: Math.max(0, offset - size), Next: Math.min(last, offset + size), Last: last };
  return (
    <footer>
      <span class="muted" role="status">
        {grouped(offset + 1)}–{grouped(Math.min(total, offset + size))} of {grouped(total)}
      </span>
      <div class="buttons">
        {Object.entries(turns).map(([text, to]) => (
          // A button that is really disabled would drop the focus.
          <button key={text} type="button" class="small" aria-disabled={to === offset} onClick={() => onTurn(to)}>
            {text}
          </button>
        ))}
      </div>
    </footer>
  );
}
