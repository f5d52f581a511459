// The timeline: a lane for each branch, and a bar for each run of one session's turns. Bars stand in the
// order of time with the idle time left out, and only as many as fit are drawn.

const UNIT = 34, MOST_LANES = 8, DAY_UNITS = 3;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

class Timeline {
  constructor(card) {
    this.card = card;
    this.lanes = card.querySelector("#lanes");
    this.earlier = card.querySelector("#earlier");
    this.later = card.querySelector("#later");
    this.visits = [];
    this.earlier.onclick = () => this.turnTo(this.start);
    this.later.onclick = () => this.turnTo(this.pageAfter(this.end));
    addEventListener("resize", () => this.draw());
  }

  show(topics) {
    this.visits = topics.flatMap((topic) => topic.visits).sort((a, b) => a.at - b.at);
    this.turnTo(this.visits.length);
  }

  choose(topic) {
    this.chosen = topic;
    this.draw();
  }

  reveal(topic) {
    const last = this.visits.findLastIndex((visit) => visit.topic === topic);
    if (last >= 0 && (last < this.start || last >= this.end)) this.turnTo(last + 1);
  }

  turnTo(end) {
    this.end = end;
    this.draw();
  }

  // Each bar starts after the one before it, and clear of the last in its own lane.
  place(start, end) {
    const free = new Map(), bars = [], span = this.lanes.clientWidth < 600 ? 3 : 5;
    let column = -1, day = { name: "", column: -DAY_UNITS }, width = 0;
    for (const visit of this.visits.slice(start, end)) {
      const opensDay = visit.day !== day.name;
      column = Math.max(column + 1, free.get(visit.topic.lane) ?? 0, opensDay ? Math.max(width, day.column + DAY_UNITS) : 0);
      if (opensDay) day = { name: visit.day, column };
      free.set(visit.topic.lane, column + span);
      width = column + span;
      bars.push({ visit, column, span, opensDay });
    }
    return { bars, width, lanes: [...new Set(bars.map((bar) => bar.visit.topic.lane).reverse())] };
  }

  fits(start, end) {
    const { width, lanes } = this.place(start, end);
    const labels = this.lanes.clientWidth < 600 ? 0 : 170;
    return width * UNIT <= this.lanes.clientWidth - labels && lanes.length <= MOST_LANES;
  }

  pageAfter(start) {
    let end = start + 1;
    while (end < this.visits.length && this.fits(start, end + 1)) end++;
    return end;
  }

  draw() {
    this.card.hidden = !this.visits.length;
    if (!this.lanes.clientWidth) return;
    this.start = this.end - 1;
    while (this.start > 0 && this.fits(this.start - 1, this.end)) this.start--;
    const { bars, width, lanes } = this.place(this.start, this.end);
    const at = (column) => `${(100 * column) / width}%`;
    const days = bars.filter((bar) => bar.opensDay).map((bar) => {
      const day = element("span", "day", bar.visit.day);
      day.style.left = at(bar.column);
      return day;
    });
    const lane = (name) => this.lane(name, bars.filter((bar) => bar.visit.topic.lane === name), at);
    this.lanes.replaceChildren(element("div", "days", ...days), ...lanes.map(lane));
    this.earlier.disabled = this.start === 0;
    this.later.disabled = this.end === this.visits.length;
    this.legend(bars);
  }

  lane(name, bars, at) {
    const track = element("div", "track"), ends = new Map();
    for (const { visit, column, span } of bars) {
      const from = ends.get(visit.topic) ?? column;
      const parts = [[this.bar(visit), column, span]];
      if (from < column) parts.unshift([element("span", "tie"), from, column - from]);
      for (const [part, left, width] of parts) {
        part.style.setProperty("--left", at(left));
        part.style.setProperty("--width", at(width));
        track.append(part);
      }
      ends.set(visit.topic, column + span);
    }
    const label = element("span", "branch", name);
    label.title = name;
    return element("div", "lane", label, track);
  }

  bar(visit) {
    const { topic, agent, turns, from, cut } = visit;
    const count = `${turns} ${turns === 1 ? "turn" : "turns"}`;
    const bar = element("a", `run ${visit.color}`, element("b", "", topic.title), element("span", "", `${agent} · ${count}`));
    bar.href = topic.node.hash;
    bar.title = [topic.title, `${agent}, ${count}, ${visit.day}`, from && `Took over from ${from}`, cut].filter(Boolean).join("\n");
    bar.setAttribute("aria-label", bar.title);
    bar.classList.toggle("chosen", topic === this.chosen);
    bar.classList.toggle("old", topic.isOld);
    if (from) bar.append(element("i", "sign handed"));
    if (cut) bar.append(element("i", "sign cut"));
    return bar;
  }

  legend(bars) {
    const agents = new Map(bars.map(({ visit }) => [visit.agent, visit.color]));
    this.card.querySelector("#legend").replaceChildren(
      ...[...agents].map(([agent, color]) => element("span", `agent ${color}`, agent)),
      element("span", "key", element("i", "sign cut"), "cut off"),
      element("span", "key", element("i", "sign handed"), "handed over"),
    );
  }
}
