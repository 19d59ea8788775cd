// The right-hand side: one result, with its findings and its timeline.

const statusNames = {
  fail: "failed", error: "error", fixed: "no longer fails", known: "known failure", running: "running", idle: "idle", waiting: "waiting",
  advice: "passed with notes", skip: "skipped", pass: "passed",
};

function foundView(detail) {
  const found = [
    ...detail.steps.flatMap((step) => (step.findings || []).map((f) => [f, String(step.index)])),
    ...(detail.ending || []).map((f) => [f, "end"]),
  ].sort(([a], [b]) => b.fails - a.fails);
  const listed = found.slice(0, 8), more = found.length + (detail.omitted || 0) - listed.length;
  return found.length && h("ul.found", listed.map(([f, step]) => h("li", h("a." + tone(f), linkTo({ step }),
    findingHead(f), facts(f.step ? `step ${f.step} ↓` : step === "end" ? "at the end ↓" : "↓")))),
    more > 0 && h("li", leftOut(count(more, "more finding"))));
}

// absence says why a result has fewer steps than requests.
function absence(row, detail) {
  const missing = detail.requests - detail.steps.length;
  if (row.left || detail.gone && !row.runs) return `This run was deleted, or evicted to make room. ${detail.steps.length ? "These steps are what the page last saw." : "Only its verdict is kept."}`;
  if (row.runs) return "These runs were deleted, or evicted to make room. Only their number is kept.";
  if (missing <= 0) return "";
  const why = state.files ? "a long file keeps only those with findings"
    : detail.evicted ? "the oldest are evicted to stay within the memory limit" + (live ? " (--memory)" : "")
      : "the live page has the latest, and those with findings; the control API’s transcript has them all";
  return `${count(missing, "request")} not shown: ${why}.`;
}

// The findings of steps that are gone are listed here too.
function endingView(key, { ending: findings, evicted }) {
  return findings && h("li.step." + stepTone(findings), { id: "step-end" }, h("h3", h("span", { tabindex: -1 }, evicted ? "Findings" : "The end")),
    side("loop", findings.map((f, i) => findingView(`${key}.end.${i}`, f, {}))));
}

function pendingView(row, findings) {
  const titles = { waiting: "Waiting for the first request", idle: "No request has come for a while: the loop may have stopped" };
  return (findings || row.look === "running" || row.look === "idle") && h("li.step.pending", { id: "pending" },
    h("h3", titles[row.look] || "Waiting for the next request"),
    findings && h("div.none", "If the run ended here, it would fail:", findings.slice(0, 8).map((f) => h("div", h("code", f.rule), " " + gist(f)))));
}

function resultView(row, detail, tree) {
  const { key } = row, absent = absence(row, detail);
  return h("article", { "data-key": key },
    h("header", h("h2", row.name), !row.left && h("span.status." + row.look, h("i.mark." + row.look), statusNames[row.look]),
      facts(row.twin && `run ${row.id}`, !row.runs && count(detail.requests, "request"), detail.millis && `${(detail.millis / 1000).toFixed(2)} s`), foldAll(key, tree)),
    detail.note && h("p.notice." + row.look, detail.note),
    foundView(detail),
    cacheView(key + ".cache", detail),
    absent && h("p.absent.notice.skip", absent),
    h("ol.timeline", stepViews(key, tree, detail.requests > tree.length), endingView(key, detail), !row.left && pendingView(row, detail.pending)),
    cacheNote(detail),
    detail.output && fold(key + ".output", "Output", row.look === "fail" || row.look === "error", () => h("div.code.output", detail.output)));
}

// firstStep returns the position of the step that a result opens on.
function firstStep(tree, detail, api) {
  const tests = [(s) => s.findings?.some((f) => f.fails), (s) => detail.ending && s === tree.at(-1).step, (s) => s.findings, () => true];
  return tests.map((test) => tree.findIndex(({ step }) => (!api || step.api === api) && test(step))).find((i) => i >= 0) ?? 0;
}

// keepingPlace redraws a region, and scrolls it so that the step being read stays where it is.
function keepingPlace(region, redraw) {
  const view = region.getBoundingClientRect(), topOf = (node) => node.getBoundingClientRect().top;
  const inView = [...region.querySelectorAll(".step[id]:not(.pending)")].filter((node) => topOf(node) < view.bottom && node.getBoundingClientRect().bottom > view.top);
  const holding = (inner) => inView.find((node) => node.contains(inner));
  const anchor = holding(document.activeElement) || holding(getSelection().anchorNode) ||
    region.scrollTop > 0 && inView.findLast((node) => topOf(node) <= view.top + view.height / 2);
  const before = anchor && topOf(anchor);
  redraw();
  if (anchor?.isConnected && topOf(anchor) !== before) region.scrollTop += topOf(anchor) - before;
}

// reveal scrolls to a step that starts too low to be read with its finding, with some of its cause above it.
function reveal(region, node) {
  if (!node) return;
  const topOf = (inner) => inner.getBoundingClientRect().top - region.getBoundingClientRect().top;
  const height = region.clientHeight, top = topOf(node), finding = topOf(node.querySelector(".finding") || node);
  if (top > height * 0.65 || finding > height - 60) region.scrollTop = Math.min(top - 12, Math.max(top - height * 0.3, finding - height * 0.8));
}
