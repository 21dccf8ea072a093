import type { VNode } from "preact";

interface Props<Value> {
  label: string;
  options: { value: Value; text: string }[];
  chosen?: Value;
  onChoose(value: Value): void;
}

export function Choice<Value>({ label, options, chosen, onChoose }: Props<Value>): VNode {
  return (
    <fieldset class="choice" aria-label={label}>
      {options.map(({ value, text }) => (
        <button key={String(value)} type="button" aria-pressed={value === chosen} onClick={() => onChoose(value)}>
          {text}
        </button>
      ))}
    </fieldset>
  );
}
