// Reads the fenced blocks of a page of the manual.

/** Returns each block's language, options and text, with the text block that follows it as its expected output. */
export function blocksOf(markdown) {
  const blocks = [...markdown.matchAll(/^( *)```(\w*)([^\n]*)\n(.*?)^\1```$/gms)].map((match) => ({
    line: markdown.slice(0, match.index).split("\n").length,
    language: match[2],
    runs: ["sh", "js", "html", "python"].includes(match[2]) && !/\b(norun|title=)/.test(match[3]),
    file: match[3].match(/\btitle=(\S+)/)?.[1],
    text: match[4].replace(new RegExp(`^${match[1]}`, "gm"), ""),
  }));
  return blocks.map((block, i) => ({ ...block, expected: blocks[i + 1]?.language === "text" ? blocks[i + 1].text : undefined }));
}

const tidy = (text) => text.replace(/[ \t]+$/gm, "").trim();

/** Compares an output with what a page shows, where "…", or "..." on a line of its own, stands for any text. */
export function matchesOutput(actual, shown) {
  const pieces = tidy(shown).split(/\s*(?:…|^ *\.\.\.$)\s*/m);
  return new RegExp(`^${pieces.map((piece) => piece.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join(".*")}$`, "s").test(tidy(actual));
}
