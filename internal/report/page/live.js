// The live page: its token, its polling, and what it shows before there is a run.

const live = document.getElementById("live");
// An answer is late after lateMillis. The selected run keeps keptSteps that the server no longer sends.
const lateMillis = 3000, keptSteps = 1000;

// feed.tokens are those still to try, and feed.locked is set while the server refuses them all.
const feed = { tokens: [], locked: "", tag: undefined, server: undefined, news: "", timer: undefined, request: undefined };

// takeToken moves a token out of the address, where it would be copied and bookmarked.
// It may or may not have been escaped, so both readings are tried.
function takeToken() {
  const [, rest, token] = /^#(?:(.*?)&)??token=(.+)$/.exec(location.hash) || [];
  if (!token) return false;
  history.replaceState(null, "", location.pathname + location.search + (rest ? "#" + rest : ""));
  const unescaped = token.replace(/(%[0-9a-f]{2})+/gi, (run) => { try { return decodeURIComponent(run); } catch { return run; } });
  feed.tokens = [...new Set([unescaped, token])];
  return true;
}

function startFeed() {
  if (!takeToken()) feed.tokens = [sessionStorage.getItem("steptwo-token")].filter(Boolean);
  document.addEventListener("visibilitychange", () => document.hidden || feed.locked || poll());
  poll();
}

function sayLink(look, text) {
  patch(ui.link, [h("i.dot." + look), h("span", [text, feed.news].filter(Boolean).join(" · "))]);
  ui.link.classList.toggle("fail", look === "fail");
}

const clock = (time) => new Date(time).toLocaleTimeString("en-GB");

// ask returns the server's status, with its index if that is new, or nothing if it does not answer.
async function ask(token, signal) {
  // A header holds bytes, and no control characters.
  const bearer = token && "Bearer " + String.fromCharCode(...new TextEncoder().encode(token.replace(/[\0-\x1f]/g, "")));
  const headers = { ...(bearer && { Authorization: bearer }), ...(feed.tag && { "If-None-Match": feed.tag }) };
  try {
    const response = await fetch(live.dataset.url, { headers, cache: "no-store", signal: AbortSignal.any([signal, AbortSignal.timeout(30000)]) });
    return { status: response.status, tag: response.headers.get("ETag"), index: response.ok && await response.json() };
  } catch {
    return {};
  }
}

async function poll() {
  clearTimeout(feed.timer);
  feed.request?.abort();
  feed.request = new AbortController();
  const { signal } = feed.request, [token] = feed.tokens, began = performance.now();
  const silent = () => sayLink("fail", "the server does not answer" + (feed.server ? "; this is what it last said" : ""));
  const late = setTimeout(silent, lateMillis);
  const { status, tag, index } = await ask(token, signal);
  clearTimeout(late);
  if (signal.aborted) return;
  if (status === 401) return refused(token);
  // A large report is fetched less often, so that watching does not slow the server.
  const pause = index ? Math.min(lateMillis, Math.max(1000, 4 * (performance.now() - began))) : 1000;
  feed.timer = setTimeout(poll, document.hidden ? 5000 : pause);
  if (index) {
    if (token) sessionStorage.setItem("steptwo-token", token);
    feed.tag = tag;
    receive(index);
  }
  if (index || status === 304) sayLink("pass", "live");
  else if (status) sayLink("fail", `the server answered ${status}`);
  else silent();
}

// refused stops polling once no token is left to try.
function refused(token) {
  feed.tokens.shift();
  if (feed.tokens.length) return poll();
  sessionStorage.removeItem("steptwo-token");
  Object.assign(feed, { locked: token ? "wrong" : "none", tag: undefined });
  sayLink("fail", token ? "wrong token" : "needs a token");
  draw();
  ui.main.querySelector("input").focus();
}

function receive(index) {
  const before = feed.server, restarted = before && before.started !== index.started;
  if (restarted || before && before.reset !== index.reset) {
    writeAddress({ result: "", api: "", step: "" }, "replace");
    Object.assign(state, { selected: undefined, detail: undefined });
    folds.clear();
  }
  if (index.reset) feed.news = `reset at ${clock(index.reset)}`;
  else if (restarted) feed.news = `restarted at ${clock(index.started)}`;
  Object.assign(feed, { server: index, locked: "" });
  load(index, (at) => index.details[at]);
}

// withSeenSteps adds the steps that the server has let go since the page drew them.
function withSeenSteps(detail, seen) {
  const sent = new Set(detail.steps.map((step) => step.index));
  const steps = [...seen.steps.filter((step) => !sent.has(step.index)).slice(-keptSteps), ...detail.steps];
  const identity = (f) => `${f.rule} ${f.step} ${f.message}`;
  const placed = new Set(steps.flatMap((step) => step.findings || []).map(identity));
  const ending = detail.ending?.filter((f) => !placed.has(identity(f)));
  return { ...detail, steps: steps.sort((a, b) => a.index - b.index), ending: ending?.length ? ending : undefined };
}

function tokenView() {
  const submit = (event) => {
    event.preventDefault();
    feed.tokens = [event.currentTarget.elements.token.value.trim()];
    poll();
  };
  return h("form.card", { submit },
    h("h2", feed.locked === "wrong" ? "That token is wrong" : "This server needs its token"),
    h("p", "It is the value of ", h("code", "--token"), " or ", h("code", "STEPTWO_TOKEN"), ". Without either, ", h("code", "steptwo serve"), " prints a new one each time it starts."),
    h("div.entry", h("input", { name: "token", type: "password", required: "", autocomplete: "off", "aria-label": "Token", placeholder: "Token" }), h("button", "Open")));
}

function waitingView() {
  if (!feed.server) return h("p.empty", "Connecting to the server.");
  const { scripts = [], more, problems = [] } = feed.server;
  return h("div.card", h("h2", "Waiting for the first request"),
    feed.news && h("p.notice.skip", `The server was ${feed.news}, and has forgotten all that came before.`),
    h("p", "Point your agent at ", h("code", new URL("..", location.href).href.replace(/\/$/, "")), ", or create a run through the control API."),
    h("p", scripts.length ? ["It plays ", h("code", scripts.join(", ")), more && ` and ${number(more)} more`, "."]
      : "It has no scenario or cassette, so it checks each request and answers in text."),
    problems.slice(0, 20).map((problem) => h("p.notice.warn", problem)));
}
