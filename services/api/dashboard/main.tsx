import { render } from "preact";
import { App } from "./app.tsx";
import { resumeSession } from "./session.ts";

resumeSession();
render(<App />, document.body);
