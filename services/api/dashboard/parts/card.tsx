import type { ComponentChildren, VNode } from "preact";

interface Props {
  title: string;
  /** Beside the title. */
  tools?: ComponentChildren;
  children: ComponentChildren;
}

export function Card({ title, tools, children }: Props): VNode {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {tools}
      </header>
      {children}
    </section>
  );
}

export function Figure({ name, value, detail }: { name: string; value: string; detail?: string }): VNode {
  return (
    <div>
      <dt>{name}</dt>
      <dd>
        {value} {detail && <small>{detail}</small>}
      </dd>
    </div>
  );
}
