// The left-hand side: the grid of results, and its filters.

// A column has room for six characters.
const apiNames = { "openai-chat": "Chat", "openai-responses": "Resp.", anthropic: "Anthr.", gemini: "Gemini", bedrock: "Bedr.", ollama: "Ollama", cohere: "Cohere", "gemini-interactions": "Inter." };
const apiName = (api) => apiNames[api] || api.split("-").at(-1).slice(0, 6);
const rowHeight = 28, cellWidth = 44;
const isFailure = (row) => row.status === "fail" || row.status === "error" || row.status === "fixed";

// rowsOf gives each row a key that lasts, and the words that the filter searches.
function rowsOf(index) {
  const named = Map.groupBy(index.rows, (row) => row.name), repeats = new Map();
  const sorted = [...named.keys()].sort();
  const stems = new Map(sorted.map((name, i) => [name, Math.max(sharedStart(name, sorted[i - 1]), sharedStart(name, sorted[i + 1]))]));
  return index.rows.map((row, at) => {
    const cells = row.cells || [], id = row.id || row.name;
    const look = row.status === "pass" && row.rules ? "advice" : row.status;
    repeats.set(id, (repeats.get(id) || 0) + 1);
    const twin = row.id && !row.runs && named.get(row.name).length > 1;
    const words = [row.name, twin ? row.id : "", row.rules, row.classes, statusNames[look], cells.map((c) => [c.api, apiName(c.api)])].join(" ").toLowerCase();
    return { ...row, at, cells, look, twin, words, stem: stems.get(row.name), key: repeats.get(id) > 1 ? `${id}~${repeats.get(id)}` : id };
  });
}

// sharedStart is the length of the whole words with which two names begin alike.
function sharedStart(name, other = "") {
  let n = 0;
  while (n < name.length && name[n] === other[n]) n++;
  return /^.*(?:[-_./\\ [(]|[a-z](?=[A-Z]))/su.exec(name.slice(0, n))?.[0].length ?? 0;
}

// A long name first gives up what it shares with another, from the start, and then the rest of its folder.
function nameView({ name, stem, twin, id }) {
  const slash = name.search(/[^/\\]*$/), cut = name.length > 24 ? stem : 0;
  return [cut && h("span.stem", h("bdi", name.slice(0, cut))), cut < slash && h("span.folder", name.slice(cut, slash)),
    h("span.base", name.slice(Math.max(cut, slash))), twin && h("span.id.facts", id)];
}

function cellLook(row, cell) {
  const blamedElsewhere = !cell.failed && row.cells.some((other) => other.failed);
  if (row.status === "pass" || blamedElsewhere) return cell.noted ? "advice" : "pass";
  return row.status;
}

// filter sets the lines. In a saved report, results that share a name and used different APIs share a line.
function filter() {
  const words = place.filter.toLowerCase().split(/\s+/), byName = new Map();
  state.matching = state.rows.filter((row) => words.every((word) => row.words.includes(word)));
  state.lines = [];
  for (const row of state.rows) row.line = undefined;
  for (const row of state.matching.filter(({ look }) => !place.show || look === place.show)) {
    let line = !live && byName.get(row.name);
    if (!line || !row.cells.length || !line.cells.size || row.cells.some((cell) => line.cells.has(cell.api))) {
      line = { at: state.lines.length, rows: [], cells: new Map() };
      state.lines.push(line);
      byName.set(row.name, line);
    }
    row.line = line;
    line.rows.push(row);
    for (const cell of row.cells) line.cells.set(cell.api, { row, look: cellLook(row, cell) });
  }
  const used = new Set(state.lines.flatMap((line) => [...line.cells.keys()]));
  state.apis = [...new Set([...Object.keys(apiNames), ...used])].filter((api) => used.has(api));
  state.dense = !live && !state.files && 2 * state.lines.reduce((n, line) => n + line.cells.size, 0) > state.lines.filter((line) => line.cells.size).length * used.size;
  // The list does not narrow as the reader types.
  state.columns = Math.max(state.columns, state.dense ? used.size : 2);
}

const runsIn = (rows) => rows.reduce((n, row) => n + (row.runs || 1), 0);
const worstOf = (line) => line.rows.find(isFailure) || line.rows.find((row) => row.look !== "pass" && row.look !== "skip") || line.rows.find((row) => row.look === "pass") || line.rows[0];

function drawChips() {
  const groups = Map.groupBy(state.matching, (row) => row.look);
  const chip = (show, text) => h("button", { "data-key": "chip." + show, "aria-pressed": String(place.show === show), click: () => refilter({ show }) },
    show && h("i.mark." + show), text);
  patch(ui.chips, [chip("", place.filter ? `${number(runsIn(state.matching))} of ${number(runsIn(state.rows))}` : "all"), ...Object.keys(statusNames)
    .filter((look) => groups.has(look) || look === place.show)
    .map((look) => chip(look, `${number(runsIn(groups.get(look) || []))} ${statusNames[look]}`))]);
}

// Without columns, a line names its own APIs: two at most, and first those that need a look.
function apisOf(line, active) {
  const weight = (api) => (api === active ? 3 : { pass: 0, skip: 0, advice: 1 }[line.cells.get(api).look] ?? 2);
  return [...line.cells.keys()].sort((a, b) => weight(b) - weight(a)).slice(0, 2);
}

function lineView(line, columns) {
  const worst = worstOf(line), selected = line === state.selected?.line;
  const active = selected && line.cells.has(place.api) ? place.api : "";
  const current = (api) => (selected && api === active ? "current" : "");
  const apis = columns ? state.apis : apisOf(line, active);
  return h("div.line", { role: "row", "data-key": line.rows[0].key, "aria-rowindex": line.at + 2, "aria-selected": String(selected), style: { top: `${line.at * rowHeight}px` } },
    h("span.title." + current(""), { role: "rowheader", id: `cell-${line.rows[0].key}`.replace(/\s/g, "_"), title: worst.name, "aria-label": `${worst.name}: ${statusNames[worst.look]}`, click: () => choose(worst) },
      h("i.mark." + worst.look), nameView(worst)),
    apis.map((api) => {
      const cell = line.cells.get(api), text = `${api}: ${cell ? statusNames[cell.look] : "not used"}`;
      return h("span.cell." + current(api), { role: "gridcell", id: `cell-${line.at}-${api}`, title: text, "aria-label": text, click: () => (cell ? choose(cell.row, api) : choose(worst)) },
        h(cell ? "i.box.mark." + cell.look : "i.box", !columns && apiName(api)));
    }),
    line.cells.size > apis.length && h("span.others.facts", `+${line.cells.size - apis.length}`));
}

// drawGrid draws only the lines in view, and the selected one. APIs get columns where most cells are used, and there is room.
function drawGrid() {
  const { grid } = ui;
  document.body.style.setProperty("--apis", state.columns);
  const columns = state.dense && grid.clientWidth - state.apis.length * cellWidth >= 160;
  grid.classList.toggle("columns", columns);
  grid.setAttribute("aria-rowcount", state.lines.length + 1);
  patch(ui.head, [h("span.title", { role: "columnheader" }, state.files ? "File" : live ? "Run" : "Scenario"),
    ...(columns ? state.apis : ["API"]).map((api) => h("span.cell", { role: "columnheader", title: api }, apiName(api)))]);
  ui.body.style.height = `${state.lines.length * rowHeight}px`;
  const from = Math.max(0, Math.floor(grid.scrollTop / rowHeight) - 10);
  const lines = new Set(state.lines.slice(from, from + Math.ceil(grid.clientHeight / rowHeight) + 20));
  if (state.selected?.line) lines.add(state.selected.line);
  patch(ui.body, [...lines].sort((a, b) => a.at - b.at).map((line) => lineView(line, columns)));
  grid.setAttribute("aria-activedescendant", grid.querySelector(".current")?.id ?? "");
}

function scrollToLine(line) {
  const top = line.at * rowHeight, { scrollTop, clientHeight } = ui.grid;
  const nearest = Math.min(top, Math.max(scrollTop, top + 2 * rowHeight - clientHeight));
  ui.grid.scrollTop = Math.abs(nearest - scrollTop) > clientHeight ? top - clientHeight / 3 : nearest;
}

const choose = (row, api = "", how) => go({ result: row.key, api, step: "" }, how);

function moveTo(at) {
  const line = state.lines[Math.max(0, Math.min(state.lines.length - 1, at))];
  if (!line) return;
  const cell = line.cells.get(place.api);
  choose(cell?.row || worstOf(line), cell ? place.api : "", "keys");
}

const moveBy = (lines) => moveTo((state.selected?.line?.at ?? -1) + lines);

function moveAcross(by) {
  const line = state.selected?.line;
  const stops = ["", ...state.apis.filter((api) => line?.cells.has(api))];
  const api = stops[Math.max(0, stops.indexOf(place.api)) + by];
  if (api !== undefined) choose(api ? line.cells.get(api).row : worstOf(line), api, "keys");
}

function nextFailure(by) {
  const rows = state.lines.flatMap((line) => line.rows);
  if (by < 0) rows.reverse();
  const row = rows.slice(rows.indexOf(state.selected) + 1).find(isFailure) || rows.find(isFailure);
  if (row) choose(row);
}

function gridKey(event) {
  const page = Math.max(1, Math.floor(ui.grid.clientHeight / rowHeight) - 1);
  act(event, {
    ArrowDown: () => moveBy(1), ArrowUp: () => moveBy(-1), ArrowRight: () => moveAcross(1), ArrowLeft: () => moveAcross(-1),
    PageDown: () => moveBy(page), PageUp: () => moveBy(-page), Home: () => moveTo(0), End: () => moveTo(Infinity),
    Enter: () => ui.main.focus(),
  });
}

// splitter is the list's edge, which can be dragged or moved with the arrow keys.
function splitter() {
  const resize = (width) => {
    const share = Math.max(15, Math.min(75, (100 * width) / innerWidth));
    document.body.style.setProperty("--list", `${share}vw`);
    node.setAttribute("aria-valuenow", Math.round(share));
    drawGrid();
  };
  const by = (pixels) => () => resize(node.parentNode.offsetWidth + pixels);
  const node = h("div.splitter", {
    role: "separator", tabindex: 0, "aria-orientation": "vertical", "aria-label": "Width of the list", "aria-valuenow": 25,
    pointerdown: (event) => { event.preventDefault(); node.setPointerCapture(event.pointerId); },
    pointermove: (event) => node.hasPointerCapture(event.pointerId) && resize(event.clientX),
    keydown: (event) => act(event, { ArrowLeft: by(-40), ArrowRight: by(40) }),
  });
  return node;
}
