"use strict";
// What the filter box matches: each word by its stem, at the start of a word or of a part of an identifier.

const ENDING = /(?:ions?|ments?|ings?|ers?|ed|es|ly|e|(?<!s)s)$/;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー]/u;
const WORD = new RegExp(`${UNSPACED.source}+|(?:(?!${UNSPACED.source})[\\p{L}\\p{N}\\p{M}])+`, "gu");

const plain = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC").toLowerCase();

// For each plain letter, its accented and full-width forms. The text is searched as it stands, so that
// the place of a match is known.
const FORMS = new Map();
for (const [first, last] of [[0xc0, 0x24f], [0x386, 0x45f], [0x1e00, 0x1eff], [0xff10, 0xff5a]]) {
  for (let code = first; code <= last; code++) {
    const form = String.fromCharCode(code), letter = plain(form);
    if (letter !== form.toLowerCase()) FORMS.set(letter, (FORMS.get(letter) ?? letter) + form);
  }
}

const spelled = (letters) => [...letters].map((c) => (FORMS.has(c) ? `[${FORMS.get(c)}]` : c)).join("");

function stemPattern(word) {
  const beforeY = word.match(/^(.{3,})(?:y|ies|ied)$/);
  if (beforeY && !word.endsWith("lly")) return spelled(beforeY[1]) + "[yi]";
  const bare = word.replace(ENDING, "");
  const shortest = /(?:s|ed|ing)$/.test(word) ? 3 : 4;
  if (bare === word || bare.length < shortest) return spelled(word);
  const stem = spelled(bare.replace(/(?<=..)([bdgmnprt])\1$/, "$1"));
  // So short a stem begins many other words: "redis" must not find "redirect".
  if (bare.length <= 4) return `${spelled(word)}|${stem}(?:[bdgmnprt]?${ENDING.source.slice(0, -1)})?(?![a-z])`;
  return stem;
}

// As `search` does: between kanji and katakana, hiragana are particles and endings, and a long run of kanji is several words.
function piecesOf(word) {
  if (!UNSPACED.test(word)) return [word];
  const stems = word.match(/\p{sc=Han}+|[^\p{sc=Han}\p{sc=Hiragana}]+/gu) ?? [word];
  const pairs = (run) => Array.from({ length: Math.ceil(run.length / 2) }, (_, n) => run.substr(Math.min(2 * n, run.length - 2), 2));
  return stems.flatMap((stem) => (stem.length > 3 && /\p{sc=Han}/u.test(stem) ? pairs(stem) : [stem]));
}

// A word holds only letters and digits, so nothing that is typed can be a pattern's syntax.
function termsOf(query) {
  const words = new Set(plain(query.replace(/(\p{Ll})(\p{Lu}\p{Ll})/gu, "$1 $2")).match(WORD));
  return [...new Set([...words].flatMap(piecesOf))].map((word) => ({ word, pattern: new RegExp(stemPattern(word), "gi") }));
}

function startsWord(text, at) {
  const before = text[at - 1] ?? " ", first = text[at];
  if (!/[\p{L}\p{N}]/u.test(before) || UNSPACED.test(before + first)) return true;
  return /\p{Lu}/u.test(first) && (/\P{Lu}/u.test(before) || /\p{Ll}/u.test(text[at + 1] ?? ""));
}

// The first match at or after `from`, as [start, end], or null.
function find(text, { pattern }, from = 0) {
  pattern.lastIndex = from;
  for (let match; (match = pattern.exec(text)); pattern.lastIndex = match.index + 1) {
    if (startsWord(text, match.index)) return [match.index, pattern.lastIndex];
  }
  return null;
}

// Every match, each to the end of its word, in order.
function spans(text, terms) {
  const found = [], rest = /[\p{Ll}\p{M}]*/uy;
  for (const term of terms) {
    for (let span = find(text, term); span; span = find(text, term, span[1])) {
      rest.lastIndex = span[1];
      found.push([span[0], span[1] + rest.exec(text)[0].length]);
    }
  }
  return found.sort((a, b) => a[0] - b[0]);
}

// The text as nodes, with the matches marked.
function marked(text, terms) {
  const nodes = [];
  let done = 0;
  for (const [start, end] of spans(text, terms)) {
    if (start < done) continue;
    const mark = document.createElement("mark");
    mark.textContent = text.slice(start, end);
    nodes.push(text.slice(done, start), mark);
    done = end;
  }
  return [...nodes, text.slice(done)];
}

// A stretch of the line that has the most of the words.
function excerpt(text, terms) {
  let best = "", most = 0;
  for (const line of text.split("\n")) {
    const hits = terms.map((term) => find(line, term)).filter(Boolean);
    if (hits.length <= most) continue;
    const start = Math.min(...hits.map(([at]) => at)) - 40;
    best = start > 0 ? "…" + line.slice(start, start + 240) : line.slice(0, 240);
    most = hits.length;
    if (most === terms.length) break;
  }
  return best;
}
