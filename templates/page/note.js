// A note's Markdown as elements. People's words stay as they were typed: no emphasis, escape, link or HTML is read.

const BLOCKS = [
  ["fence", /^\s*(`{3,}|~{3,})/],
  ["heading", /^#{1,6} /],
  ["quote", /^>/],
  ["list", /^(?:[-*+]|\d+[.)]) /],
  ["table", /^\|/],
];
const CODE = /(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)/g;
// Only handover's own sentences use bold, and they stand in paragraphs.
const BOLD = /(?<=^|\s)\*\*(\p{L}[\p{L} -]*[.:]?)\*\*/gu;

const kindOf = (line) => BLOCKS.find(([, pattern]) => pattern.test(line))?.[0] ?? "paragraph";

// The text as nodes: `wrap` makes one of each match, and `between` some of all the rest.
function split(text, pattern, wrap, between) {
  const nodes = [];
  let done = 0;
  for (const match of text.matchAll(pattern)) {
    nodes.push(...between(text.slice(done, match.index)), wrap(match));
    done = match.index + match[0].length;
  }
  return [...nodes, ...between(text.slice(done))];
}

const asTyped = (text) => [text];
const withBold = (text) => split(text, BOLD, (match) => element("b", "", match[1]), asTyped);
const inline = (text, between = asTyped) => split(text, CODE, (match) => element("code", "", match[2].trim()), between);

function typeset(lines, isOutermost = true) {
  const blocks = [];
  const takeWhile = (belongs) => {
    const end = lines.findIndex((line, at) => at > 0 && !belongs(line));
    return lines.splice(0, end < 0 ? lines.length : end);
  };
  while (lines.length) {
    const kind = kindOf(lines[0]), isSame = (line) => line.trim() && kindOf(line) === kind;
    if (!lines[0].trim()) {
      lines.shift();
    } else if (kind === "fence") {
      const fence = lines[0].match(BLOCKS[0][1])[1];
      blocks.push(element("pre", "", takeWhile((line) => !line.trim().startsWith(fence)).slice(1).join("\n")));
      lines.shift();
    } else if (kind === "heading" && isOutermost) {
      blocks.push(element("h4", "", ...inline(lines.shift().replace(/^#+ /, ""))));
    } else if (kind === "quote") {
      const quoted = takeWhile(isSame).map((line) => line.replace(/^> ?/, ""));
      blocks.push(element("blockquote", "", quoted.join("\n")));
    } else if (kind === "list") {
      const entries = [], tag = /^\d/.test(lines[0]) ? "ol" : "ul";
      while (lines.length && kindOf(lines[0]) === "list") {
        const [first, ...rest] = takeWhile((line) => /^\s+\S/.test(line));
        const below = typeset(rest.map((line) => line.replace(/^ {1,3}/, "")), false);
        entries.push(element("li", "", ...inline(first.replace(/^\S+ /, "")), ...below));
      }
      blocks.push(element(tag, "", ...entries));
    } else if (kind === "table") {
      const rows = takeWhile(isSame).filter((line) => /[^-:| ]/.test(line));
      const cells = (row) => row.replace(/^\||\|\s*$/g, "").split("|").map((cell) => element("td", "", ...inline(cell.trim())));
      blocks.push(element("table", "", ...rows.map((row) => element("tr", "", ...cells(row)))));
    } else {
      blocks.push(element("p", "", ...inline(takeWhile(isSame).join("\n"), isOutermost ? withBold : asTyped)));
    }
  }
  return blocks;
}
