// The chosen topic's command, turns and note, from the JSON that details.py writes. Matches are marked in what has the class "said".

const CODE_BLOCK = /^ *(`{3,}|~{3,})[^\n]*\n([^]*?)\n *\1 *$/gm;
// With more turns than this, their list would push the note out of sight.
const FEW_TURNS = 6;

const counted = (count, noun) => `${count} ${noun}${count === 1 || ["done", "summary"].includes(noun) ? "" : "s"}`;
const linkTo = (anchor, words, className = "") => Object.assign(element("a", className, words), { href: `#${anchor}` });
const fold = (className, open, summary, ...children) => Object.assign(element("details", className, element("summary", "", summary), ...children), { open });

// All that the filter reads of them.
function wordsOf({ sessions, loose }) {
  const texts = (items) => items.map(([, text]) => text);
  const turns = sessions.flatMap((session) => session.turns);
  return [...turns.flatMap(([, prompt, replies, items]) => [prompt, ...replies, ...texts(items)]), ...texts(loose)];
}

function detailsOf(topic) {
  const { since, command, isUnfinished, sessions, loose, note } = topic.details;
  const state = element("span", `state ${topic.node.parentNode.classList[1]}`, topic.node.dataset.group);
  const copy = Object.assign(element("button", "copy", "Copy"), { type: "button" });
  const count = sessions.flatMap((session) => session.turns).length;
  const turns = [...sessions.map(sessionOf), ...listed("Outside the turns: ", loose)];
  return [
    linkTo("topics", "‹ All topics", "back"),
    element("h2", "said", topic.title),
    element("p", "meta", state, " ", element("span", "branch", topic.lane), " ", element("span", "", `since ${since}`)),
    element("p", "command", element("code", "", command), copy),
    fold("fold turns", count <= FEW_TURNS || !note, element("h3", "", counted(count, "turn")), ...turns),
    ...(note ? [noteOf(note, isUnfinished)] : []),
  ];
}

function sessionOf({ agent, color, takenFrom, told, turns, cut }) {
  const who = element("p", "who", element("b", "", agent));
  if (takenFrom) who.append(" ", element("span", "handed", `took over from ${takenFrom}`));
  for (const [anchor, occasion] of told) who.append(" ", linkTo(anchor, `What it was told ${occasion}`));
  const shown = turns.map(([when, prompt, replies, items]) => (
    element("div", "turn", element("time", "", when), element("p", "asked said", prompt), ...replies.flatMap(replyOf), ...listed("", items))
  ));
  if (cut) shown.at(-1).append(element("p", "alarm cutoff", cut));
  return element("div", `session ${color}`, who, ...shown);
}

function replyOf(reply) {
  const prose = (words) => (words.trim() ? [element("p", "reply said", words.trim())] : []);
  return split(reply, CODE_BLOCK, (block) => element("pre", "said", block[2]), prose);
}

// One element for each kind, because a browser takes long over one for each item.
function listed(heading, items) {
  const byKind = new Map();
  for (const [kind, text] of items) byKind.set(kind, [...(byKind.get(kind) ?? []), text]);
  const tally = [...byKind].map(([kind, texts]) => counted(texts.length, kind)).join(" · ");
  const lists = [...byKind].map(([kind, texts]) => {
    const list = element("p", "said", texts.join("\n"));
    list.dataset.kind = kind;
    return list;
  });
  return items.length ? [fold("left", false, heading + tally, ...lists)] : [];
}

function noteOf(note, isUnfinished) {
  const more = isUnfinished ? "" : " and the earlier requests";
  const remark = element("p", "quiet", "An agent gets this with the ", linkTo("rules", "rules"), `${more}, checked against the worktree. The note's times are in UTC.`);
  return fold("fold note", true, element("h3", "", "Note"), ...typeset(note.replace(/^# .*/, "").split("\n")), remark);
}
