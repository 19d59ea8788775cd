// One step: what the loop sent, what was found, and what the model replied.

const hue = (part) => (part.call ? "c" + ((part.call - 1) % 5) : "");
const tone = (finding) => (finding.fails ? "bad" : "warn");
const gist = (finding) => finding.message.split("\n", 1)[0];
const isCode = (part) => part.kind !== "text" && part.kind !== "reasoning";

function partLabel(part) {
  const name = part.kind === "text" ? part.role || "text" : part.kind;
  return h("div.label." + hue(part),
    part.call ? h("span.number", { title: part.id }, `${part.kind} ${part.call}`) : h("span.kind", { title: part.id }, name),
    part.name && h("span.name", part.name));
}

function partText(key, part) {
  if (!part.text) return h("span.none", part.signed ? "a signature, no text" : "empty");
  return prose(key, part, isCode(part) ? "div.code" : "div.words." + part.kind);
}

function resultText(key, part) {
  return h("div.result", part.isError && h("span.tag.warn", "error"), partText(key, part));
}

function partRows(key, parts) {
  return parts.map((part, i) => h("div.part", partLabel(part),
    part.kind === "result" ? resultText(`${key}.${i}`, part) : partText(`${key}.${i}`, part)));
}

// Each fragment has a column of its own, so reading left to right is reading the wire.
function laneChart(key, reply) {
  const { fragments, more } = reply.stream;
  const lanes = [...new Set(fragments.map((f) => f.p))].sort((a, b) => a - b);
  const chart = h("div.lanes", { style: { "grid-template-columns": `var(--label) repeat(${fragments.length}, max-content) 1fr` } });
  const put = (node, row, column) => { node.style.gridRow = row + 1; node.style.gridColumn = column; chart.append(node); };
  lanes.forEach((p, row) => {
    put(h("div.rail." + hue(reply.parts[p])), row, "2 / -1");
    put(partLabel(reply.parts[p]), row, 1);
  });
  fragments.forEach((f, i) => {
    const text = f.o ? "start" : f.n ? `+${f.n}` : f.t.replaceAll("\n", "↵");
    const title = f.n ? count(f.n, "more fragment") : f.o ? "the call is announced" : undefined;
    put(h(`div.fragment.${f.t ? "" : "event"}.${hue(reply.parts[f.p])}`, { title }, text), lanes.indexOf(f.p), i + 2);
  });
  return h("div", h("div.scroll", { tabindex: 0, role: "group", "aria-label": "Fragments in order of arrival", "data-key": key + ".chart" }, chart),
    more && leftOut(count(more, "later fragment")));
}

function replyView(key, step, next) {
  const { reply } = step;
  const stream = reply.stream?.count > 1 && reply.stream;
  const suspect = next?.echo?.rows.some((row) => row.blamed && row.fate !== "kept");
  const open = stream && (stream.interleaved || suspect);
  // The next step's table has these calls whole, beside what became of them.
  const repeated = open && next?.echo;
  const oddEnd = { undefined: reply.stream && "the stream stopped before its end", length: "cut short by the token limit", refusal: "a refusal", pause: "paused" }[reply.finish];
  return [
    partRows(key, reply.parts.filter((part) => !(repeated && part.call))),
    !reply.parts.length && h("span.none", "an empty turn"),
    reply.more && leftOut(count(reply.more, "more part")),
    stream && fold(key + ".lanes", [`Streamed in ${count(stream.count, "fragment")}`,
      stream.interleaved && h("span.tag.note", "interleaved: the calls take turns")], open, () => laneChart(key, reply)),
    oddEnd && h("div", h("span.tag.warn", oddEnd)),
  ];
}

function excerptView(lines) {
  return h("div.excerpt", lines.map((line) => h(line.marked ? "mark" : line.open ? "div.open" : "div",
    { style: { "padding-left": `${Math.min(line.depth || 0, 30) * 2 + 1.5}ch` } }, line.text)));
}

function findingHead(finding) {
  return [
    h("span.tag.solid." + tone(finding), finding.class),
    h("span.rule", finding.rule),
    h("span.gist", gist(finding)),
    !finding.fails && finding.class !== "advice" && h("span.tag", "recorded, so it does not fail"),
  ];
}

function findingView(key, finding, { first, tabled, accepted }) {
  const rest = finding.message.split("\n").slice(1).join("\n").replace(/^ {2}/gm, "");
  const row = (name, ...content) => h("div.fact", h("span.kind", name), h("div", content));
  const { refusal, cause } = finding;
  return h("section.finding." + tone(finding),
    h("h4", findingHead(finding)),
    rest && !tabled && h("div.code.evidence", rest),
    refusal && row(String(refusal.status), h("span.none", `${finding.provider} would answer: `), refusal.message),
    finding.class === "broken" && accepted && row("note", h("span.none", "the request is well-formed, so the provider would not complain")),
    finding.fix && row("fix", h("strong", finding.fix), cause && cause !== "loop" && h("span.none", ` · likely in your ${cause}`)),
    finding.excerpt ? row("at", fold(key, h("code", finding.path), first, () => excerptView(finding.excerpt)))
      : finding.path && row("at", h("code", finding.path)));
}

const side = (who, ...content) => h("div.side." + who, h("div.who", who), h("div.said", content));

function stepBody(key, step, next) {
  const findings = step.findings || [];
  const accepted = !step.error && !findings.some((f) => f.class === "refused");
  const shownInTable = step.echo?.rows.some((row) => row.blamed && row.diff);
  const tools = step.toolCount !== undefined && h("div.part", h("div.label", h("span.kind", "tools")),
    h("div.code.none", (step.tools || ["none"]).join(", "), step.toolCount > step.tools?.length && leftOut(`${step.toolCount - step.tools.length} more`)));
  const request = [
    (step.changes || []).map((change, i) => changeView(`${key}.change.${i}`, change)),
    step.echo && echoTable(key + ".echo", step), tools,
    step.earlier && leftOut(count(step.earlier, "earlier part")), partRows(key + ".sent", step.sent || []),
    findings.map((f, i) => findingView(`${key}.finding.${i}`, f, { first: i === 0, accepted: accepted && !!f.path, tabled: shownInTable && f.rule === "arguments-changed" })),
  ].flat().filter(Boolean);
  return [
    request.length && side("loop", request),
    (step.reply || step.error) && side("model",
      step.reply && replyView(key + ".reply", step, next),
      step.error && h("div.part", h("div.label", errorTag(step)), prose(key + ".error", step.error, "div.words"))),
  ];
}

const errorTag = (step) => h("span.tag.warn", step.status >= 400 ? `HTTP ${step.status}` : "error");

// stepGist is a closed step's one line: the user's new words, and the model's reply.
function stepGist(step) {
  const start = (part) => h("span.words", part.text.slice(0, 120).toWellFormed().replace(/\s+/g, " "));
  const prompt = step.sent?.findLast((part) => part.kind === "text" && part.role === "user");
  const parts = step.reply?.parts || [];
  const calls = parts.filter((part) => part.call), text = parts.find((part) => part.kind === "text");
  const failed = step.echo?.rows.flatMap((row) => row.results || []).filter((result) => result.isError).length;
  return [
    [...new Map(step.findings?.map((f) => [f.rule, f])).values()].map((f) => h("span.rule." + tone(f), f.rule)),
    failed && h("span.tag.warn", count(failed, "tool error")), step.error && errorTag(step),
    h("span.brief", step.endpoint, prompt && [h("q", start(prompt)), " → "],
      calls.length ? calls.slice(0, 4).map((call) => [h("span.name." + hue(call), call.name), " ", h("span.code", start(call)), " "]) : text && start(text)),
  ];
}
