import type { VNode } from "preact";
import { ExplainPage } from "./explain/page.tsx";
import { NewRunPage } from "./new-run/page.tsx";
import { OverviewPage } from "./overview/page.tsx";
import { Page } from "./parts/page.tsx";
import { type Route, useRoute } from "./route.ts";
import { RunsPage } from "./runs/list.tsx";
import { RunPage } from "./runs/run.tsx";
import { useSession } from "./session.ts";
import { Shell } from "./shell.tsx";
import { SignIn } from "./sign-in.tsx";

export function App(): VNode | null {
  const { state, problem } = useSession();
  const route = useRoute();
  if (state === "unknown") return null;
  if (state === "out") return <SignIn problem={problem} />;
  return <Shell section={route.section}>{pageFor(route)}</Shell>;
}

function pageFor({ section, id, query }: Route): VNode {
  if (section === "") return <OverviewPage />;
  if (section === "runs")
    return id ? <RunPage key={id} id={id} /> : <RunsPage key={query.policy} policy={query.policy} />;
  if (section === "new") return <NewRunPage />;
  if (section === "explain") return <ExplainPage question={query} />;
  return (
    <Page title="No such page">
      <a href="#/">Go to the overview</a>
    </Page>
  );
}
