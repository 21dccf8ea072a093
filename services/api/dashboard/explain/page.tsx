import type { Explanation, Question } from "@kubesweep/run";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { withQuery } from "../api.ts";
import { Pending } from "../parts/notice.tsx";
import { Page } from "../parts/page.tsx";
import { explainLink } from "../route.ts";
import { useQuery } from "../use-query.ts";
import { Answer } from "./answer.tsx";

const FIELDS: { name: keyof Question; title: string; hint: string; required?: boolean }[] = [
  { name: "kind", title: "Kind", hint: "cm, deploy, Secret…", required: true },
  { name: "name", title: "Name", hint: "cart-v1", required: true },
  { name: "namespace", title: "Namespace", hint: "the workers' own" },
  { name: "context", title: "Cluster", hint: "the workers' own" },
];

/** The question is in the address, so an answer can be linked to. */
export function ExplainPage({ question }: { question: Partial<Question> }): VNode {
  const [asked, setAsked] = useState(0);
  const { kind, name, namespace, context } = question;
  const path = withQuery("/explain", { kind, name, namespace, context });
  const submit = (event: Event): void => {
    event.preventDefault();
    const form = new FormData(event.currentTarget as HTMLFormElement);
    const link = explainLink(Object.fromEntries(FIELDS.map(({ name }) => [name, String(form.get(name)).trim()])));
    if (location.hash === link) setAsked(asked + 1);
    location.hash = link;
  };
  return (
    <Page title="Explain" lead="What will become of an object, or what became of it.">
      <search class="card">
        <form class="fields" onSubmit={submit}>
          {FIELDS.map(({ name, title, hint, required }) => (
            <label key={name}>
              {title}
              <input name={name} defaultValue={question[name]} placeholder={hint} required={required} />
            </label>
          ))}
          <button type="submit" class="primary">
            Explain
          </button>
        </form>
      </search>
      {kind && name && <Search key={`${asked} ${path}`} path={path} />}
    </Page>
  );
}

function Search({ path }: { path: string }): VNode {
  const reading = useQuery<Explanation>(path);
  return (
    <>
      <Pending of={reading} />
      {reading.data && <Answer answer={reading.data} onChange={reading.reload} />}
    </>
  );
}
