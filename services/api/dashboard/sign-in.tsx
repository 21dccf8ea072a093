import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Notice } from "./parts/notice.tsx";
import { signIn } from "./session.ts";

export function SignIn({ problem }: { problem?: string }): VNode {
  const token = useRef<HTMLInputElement>(null);
  useEffect(() => token.current?.select(), [problem]);
  const submit = (event: Event): void => {
    event.preventDefault();
    void signIn(token.current?.value ?? "");
  };
  return (
    <main class="sign-in">
      <form class="card" onSubmit={submit}>
        <h1 class="brand">
          <img src="/icon.svg" alt="" /> Sign in to kubesweep
        </h1>
        <label>
          Token
          <input ref={token} type="password" autocomplete="current-password" required />
        </label>
        {problem && <Notice tone="bad">{problem}</Notice>}
        <button type="submit" class="primary">
          Sign in
        </button>
        <p class="muted">
          It is the service's <code>KUBESWEEP_TOKEN</code>. If none is set, the service prints a sign-in link when it
          starts.
        </p>
      </form>
    </main>
  );
}
