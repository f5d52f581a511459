// The parts of the page, the chosen topic, the filter and the keys. Text is only ever put in as text.

const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const box = one("#filter"), detail = one("#detail"), list = one("#list");
const timeline = new Timeline(one("#timeline"));
const narrow = matchMedia("(max-width: 860px)");

// Something that the filter can hide. Its text is gathered when it is first needed.
class Entry {
  constructor(node) {
    this.node = node;
    this.project = node.dataset.project;
  }

  gather() {
    return all(".said", this.node).map((said) => said.textContent);
  }

  get text() {
    return (this.gathered ??= this.gather().join("\n"));
  }
}

class Topic extends Entry {
  constructor(node) {
    super(node);
    this.title = one(".title", node).textContent;
    this.lane = node.dataset.lane;
    this.isOld = node.parentNode.matches(".history, .script");
    this.visits = all(".agent", node).map(({ dataset, textContent, classList }) => (
      { ...dataset, at: +dataset.at, turns: +dataset.turns, agent: textContent, color: classList[1] ?? "", topic: this }
    ));
  }

  get details() {
    return JSON.parse(this.node.nextElementSibling.content.textContent);
  }

  gather() {
    const names = [this.lane, this.node.dataset.group, this.node.id.split("-").pop(), ...new Set(this.visits.map((visit) => visit.agent))];
    return [this.title, ...wordsOf(this.details), names.join(" ")];
  }
}

const entries = {
  topics: all(".row").map((node) => new Topic(node)),
  rules: all("#rules .entry").map((node) => new Entry(node)),
  briefs: all("#briefs .entry").map((node) => new Entry(node)),
};
const topicOf = new Map(entries.topics.map((topic) => [topic.node, topic]));
const state = { terms: [], project: "", shown: entries.topics, chosen: null };

// Those with every word, or failing any, those that lack only one.
function matching(candidates, spare) {
  return candidates.filter((entry) => {
    let missed = 0;
    return state.terms.every((term) => find(entry.text, term) || ++missed <= spare);
  });
}

function sift(spare) {
  const inProject = (entry) => !state.project || !entry.project || entry.project === state.project;
  return Object.entries(entries).map(([part, each]) => [part, matching(each.filter(inProject), spare)]);
}

function applyFilter() {
  state.terms = termsOf(box.value);
  const exact = sift(0), isEmpty = (found) => found.every(([, kept]) => !kept.length);
  const found = isEmpty(exact) && state.terms.length > 1 ? sift(1) : exact;
  for (const [part, kept] of found) {
    const wanted = new Set(kept);
    for (const entry of entries[part]) entry.node.toggleAttribute("hidden", !wanted.has(entry));
    one(`nav [href="#${part}"] .count`).textContent = kept.length;
  }
  for (const group of all(".group")) {
    const count = all(".row:not([hidden]), .entry:not([hidden])", group).length;
    group.hidden = !count;
    one(".count", group).textContent = count;
  }
  state.shown = found[0][1];
  for (const card of all(".piece, .ledger")) {
    const { project, topic } = card.dataset, isOthers = Boolean(state.project) && project !== state.project;
    card.hidden = isOthers || Boolean(topic && document.getElementById(topic).hidden);
  }
  one("#found").textContent = state.terms.length ? report(found, found !== exact, isEmpty(found)) : "";
  timeline.show(state.shown);
  inView.disconnect();
  for (const { node } of state.shown) inView.observe(node);
  choose(state.shown.includes(state.chosen) ? state.chosen : state.shown[0]);
}

function report(found, isNear, isEmpty) {
  if (isEmpty) return "Nothing matches. Try fewer words, or only their beginnings.";
  const counts = found.map(([part, kept]) => `${kept.length} ${kept.length === 1 ? part.slice(0, -1) : part}`);
  return `${isNear ? "Nothing has every word. With one left out" : "Found"}: ${counts.join(", ")}.`;
}

// A row gets its excerpt when it comes into view.
const inView = new IntersectionObserver((changes) => {
  for (const { target } of changes.filter((change) => change.isIntersecting)) {
    const topic = topicOf.get(target), line = state.terms.length ? excerpt(topic.text, state.terms) : "";
    one(".title", target).replaceChildren(...marked(topic.title, state.terms));
    one(".excerpt", target).replaceChildren(...(line && line !== topic.title ? marked(line, state.terms) : []));
  }
}, { rootMargin: "300px" });

function choose(topic) {
  state.chosen?.node.removeAttribute("aria-current");
  state.chosen = topic;
  detail.hidden = !topic;
  if (!topic) return;
  topic.node.setAttribute("aria-current", "true");
  detail.replaceChildren(...detailsOf(topic));
  for (const said of state.terms.length ? all(".said", detail) : []) {
    said.replaceChildren(...marked(said.textContent, state.terms));
  }
  for (const folded of all("details:has(mark)", detail)) folded.open = true;
  timeline.choose(topic);
  const hit = one(".turns mark", detail), below = hit ? hit.offsetTop - detail.clientHeight / 2 : 0;
  detail.scrollTop = Math.max(below, 0);
}

function showPart(part) {
  for (const each of all(".part")) each.hidden = each !== part;
  for (const tab of all("nav a")) tab.setAttribute("aria-current", tab.hash === `#${part.id}` ? "page" : "false");
  timeline.draw();
}

function clearFilter() {
  box.value = "";
  setProject("");
}

function setProject(key) {
  state.project = key;
  for (const button of all("#projects button")) button.setAttribute("aria-pressed", button.dataset.project === key);
  applyFilter();
}

// The address names a part, a topic or a brief, so that the browser's Back button works.
function follow() {
  const target = document.getElementById(location.hash.slice(1)), topic = topicOf.get(target);
  const wasReading = document.body.classList.contains("reading");
  if (target?.matches(".row[hidden], .entry[hidden]")) clearFilter();
  document.body.classList.toggle("reading", Boolean(topic));
  showPart(target?.closest(".part") ?? one("#topics"));
  if (topic) {
    choose(topic);
    timeline.reveal(topic);
    detail.focus({ preventScroll: true });
    if (narrow.matches) scrollTo(0, 0);
    else for (const node of [topic.node, one("h2", detail)]) node.scrollIntoView({ block: "nearest" });
  } else if (target?.matches("details")) {
    target.open = true;
    one("summary", target).focus();
  } else if (wasReading && !one("#topics").hidden && document.activeElement !== box) {
    state.chosen?.node.focus();
  }
}

// Without the jump to the anchor that a browser would make.
function go(hash) {
  if (hash !== location.hash) history.pushState(null, "", hash);
  follow();
}

function step(by) {
  const from = document.activeElement === box ? -1 : state.shown.indexOf(state.chosen);
  const topic = state.shown[from + by];
  if (topic) choose(topic);
  (topic?.node ?? (by < 0 ? box : state.chosen?.node))?.focus();
}

function escape() {
  if (document.activeElement !== box && document.body.classList.contains("reading")) go("#topics");
  else clearFilter();
}

function actionFor(key, target) {
  const inList = !one("#topics").hidden && (target === box || list.contains(target));
  if (key === "Escape") return escape;
  if (key === "/" && target !== box) return () => (box.focus(), box.select());
  if (inList && (key === "ArrowDown" || (key === "Enter" && target === box))) return () => step(1);
  if (inList && key === "ArrowUp") return () => step(-1);
  return null;
}

addEventListener("keydown", (event) => {
  const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing);
  const action = isPlain && actionFor(event.key, event.target);
  if (!action) return;
  event.preventDefault();
  action();
});

// Where the browser refuses the clipboard, the command is left selected.
async function copy(button) {
  const command = button.previousElementSibling;
  getSelection().selectAllChildren(command);
  const isCopied = await navigator.clipboard?.writeText(command.textContent).then(() => true, () => false);
  button.textContent = isCopied ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

addEventListener("click", (event) => {
  if (event.target.matches(".copy")) copy(event.target);
  const link = event.target.closest("a[href^='#']"), project = event.target.closest("#projects button")?.dataset.project;
  if (project) setProject(project === state.project ? "" : project);
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.hash);
});

box.addEventListener("input", () => {
  if (document.body.classList.contains("reading")) go("#topics");
  applyFilter();
});

one("#theme").onclick = () => {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  withStorage((storage) => storage.setItem("handover-theme", root.dataset.theme));
};

// Some browsers give a file no storage.
function withStorage(use) {
  try {
    use(localStorage);
  } catch {}
}

withStorage((storage) => {
  const theme = storage.getItem("handover-theme");
  if (theme) document.documentElement.dataset.theme = theme;
});

// The text is gathered a little at a time, so that the first key in the filter need not wait for it.
function gatherFrom(index) {
  const some = entries.topics.slice(index, index + 40);
  if (some.map((topic) => topic.text).length) setTimeout(gatherFrom, 0, index + some.length);
}

addEventListener("popstate", follow);
document.body.classList.add("ready");
applyFilter();
follow();
setTimeout(gatherFrom, 200, 0);
