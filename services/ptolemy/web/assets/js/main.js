// Signs in if the server asks for a token, then shows the frame. Signing out drops everything that was shown.

import { asHeader, client, credentials, isAbort } from "./api.js";
import { fill, h } from "./dom.js";
import { brand, showFrame } from "./frame.js";
import { Projects } from "./projects.js";
import { button, failure, field, notice } from "./ui.js";

const needsToken = document.documentElement.dataset.signIn === "token";
let session;

function newSession() {
  session?.abort();
  session = new AbortController();
  return client(session.signal);
}

async function start() {
  const api = newSession();
  try {
    const projects = new Projects(api);
    const [me] = await Promise.all([api.get("/api/me"), projects.read()]);
    showFrame({ me, projects, session: session.signal, signOut: credentials.get() && signOut });
  } catch (error) {
    if (!isAbort(error) && error.status !== 401) fill(document.body, h("main.sign-in", failure(error, start)));
  }
}

function signOut() {
  sessionStorage.clear();
  history.replaceState(null, "", location.pathname);
  signIn();
}

function signIn(reason) {
  const api = newSession();
  credentials.forget();
  const token = h("input", { type: "password", required: true, autocomplete: "off" });
  const problem = h("div", { hidden: !reason }, reason && notice(reason));

  async function onsubmit(event) {
    event.preventDefault();
    const given = asHeader(token.value);
    try {
      await api.get("/api/me", {}, { headers: { Authorization: `Bearer ${given}` } });
    } catch (error) {
      if (isAbort(error)) return;
      fill(problem, notice(error.status === 401 ? "The server does not accept this token." : error.message, "bad")).hidden = false;
      return token.select();
    }
    credentials.keep(given);
    start();
  }

  document.title = "Sign in · Ptolemy";
  fill(document.body, h("main.sign-in", h("form.card.stack", { onsubmit },
    h("div.brand", brand()),
    h("div", h("h1", "Sign in"), h("p.muted", "Paste the owner's token or a caller's. It is kept in this tab only.")),
    field("Token", token),
    problem,
    button("Sign in", { kind: "primary", type: "submit" }))));
  token.focus();
}

credentials.addEventListener("refused", () => signIn("The server no longer accepts your token. Sign in again."));
if (needsToken && !credentials.get()) signIn();
else start();
