// How each conversation fares in the prompt cache, step by step.

const shownCaches = 6;
const maxBars = 100, maxNumbers = 12;
const cacheKinds = { read: "read from the cache", written: "written to it", plain: "not cached" };

function cacheBar(key, step, tallest, numbered) {
  const { input, cache_read: read = 0, cache_write: written = 0 } = step.tokens;
  const parts = Object.entries({ read, written, plain: input - read - written }).filter(([, tokens]) => tokens > 0);
  const label = `Step ${step.step}: ` + parts.map(([kind, tokens]) => `${count(tokens, "token")} ${cacheKinds[kind]}`).join(", ");
  return h("button", { tabindex: -1, title: label, "aria-label": label, "data-key": key, "data-step": numbered && step.step, click: () => go({ step: String(step.index) }) },
    parts.map(([kind, tokens]) => h("i." + kind, { style: { height: `${(100 * tokens) / tallest}%` } })));
}

function cacheChart(key, report, steps) {
  const own = steps.filter((step) => step.conversation === report.conversation && step.tokens && !step.aside);
  if (!own.length) return h("p.facts", "Its steps are no longer kept.");
  const tallest = Math.max(...own.map((step) => step.tokens.input));
  // A long conversation shows the steps that read least from the cache, one for each stretch.
  const stride = Math.ceil(own.length / maxBars);
  const missed = (step) => step.tokens.input - (step.tokens.cache_read || 0);
  const shown = [...Map.groupBy(own, (_, i) => Math.floor(i / stride)).values()].map((stretch) => stretch.reduce((a, b) => (missed(b) > missed(a) ? b : a)));
  return h("div",
    h("div.bars", shown.map((step, i) => cacheBar(`${key}.${step.index}`, step, tallest, i % Math.ceil(shown.length / maxNumbers) === 0))),
    h("div.legend.facts", h("span", `Steps ${own[0].step} to ${own.at(-1).step}${stride > 1 ? `, the worst of each ${stride}` : ""}, up to about ${count(tallest, "token")}`),
      Object.entries(cacheKinds).map(([kind, name]) => h("span", h("i." + kind), name))));
}

function cacheView(key, detail) {
  const reports = detail.cache || [];
  const measured = reports.filter((report) => !report.unmeasured);
  if (!measured.length) return;
  const title = (report) => `Prompt cache${reports.length > 1 ? ` of conversation ${report.conversation}` : ""}: ` +
    `${Math.floor(100 * report.share)}% read, at ${report.cost.toFixed(2)} times the cost of a perfect one`;
  return h("div.cache",
    measured.slice(0, shownCaches).map((report, i) => fold(`${key}.${report.conversation}`, title(report), i === 0, () => cacheChart(key, report, detail.steps))),
    measured.length > shownCaches && leftOut(count(measured.length - shownCaches, "more conversation")));
}

function cacheNote({ cache }) {
  return cache?.every((report) => report.unmeasured) && h("p.facts", `Prompt cache not measured: ${cache[0].unmeasured}.`);
}
