// Runs the examples of the README and the manual. docs/testing.md says how a page marks them.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { launchChromium } from "../js/test/chromium.js";
import { blocksOf, matchesOutput } from "./markdown.js";
import { CLI, openSite, ROOT } from "./site.js";

const read = (name) => readFileSync(join(ROOT, name), "utf8");
const files = (...patterns) =>
  execFileSync("git", ["ls-files", "--cached", "--others", "--exclude-standard", ...patterns], { cwd: ROOT, encoding: "utf8" })
    .split("\n")
    .filter(Boolean);

// Inside the checkout, the package and its development dependencies can be imported by name.
const scratch = join(ROOT, "build/docs");
const example = join(scratch, "example");
rmSync(scratch, { recursive: true, force: true });
mkdirSync(example, { recursive: true });
for (const name of ["train.csv", "test.csv"]) cpSync(join(ROOT, "examples/churn", name), join(example, name));
execFileSync(CLI, ["infer", "train.csv", "--label", "churned", "-o", "spec.json"], { cwd: example, stdio: "pipe" });
execFileSync(CLI, ["fit", "spec.json", "train.csv", "-o", "pipeline.json"], { cwd: example, stdio: "pipe" });

const MARK = "\n--- next block ---\n";
const quote = JSON.stringify;

/** Makes imports dynamic, so that a block can stand in a scope of its own. */
const withDynamicImports = (code) =>
  code.replace(/^import\s+(\{[^}]*\}|\* as \w+|\w+)\s+from\s+("[^"]+")( with \{[^}]*\})?;?/gm, (_, names, from, attributes) => {
    const pattern = names.startsWith("{") ? names.replaceAll(" as ", ": ") : (names.split("* as ")[1] ?? `{ default: ${names} }`);
    return `const ${pattern} = await import(${from}${attributes ? `, { with: ${attributes.slice(6)} }` : ""});`;
  });

const isPython = (block) => block.runs && block.language === "python";

/** Runs all of a page's Python as one program, in the place of its first block, and keeps what each block printed for its turn. */
function pythonStatementOf(block, blocks) {
  const all = blocks.filter(isPython);
  const print = `__fs.writeSync(1, __python[${all.indexOf(block)}]);`;
  if (block !== all[0]) return print;
  const program = all.map(({ text }) => text).join(`print(end=${quote(MARK)})\n`);
  const python = quote(process.env.SKEWLESS_PYTHON ?? "python3");
  return `const __python = __process.execFileSync(${python}, ["-c", ${quote(program)}], { encoding: "utf8", stdio: "pipe" }).split(${quote(MARK)});\n${print}`;
}

function statementOf(block, blocks) {
  if (isPython(block)) return pythonStatementOf(block, blocks);
  if (block.file) return `__fs.writeFileSync(${quote(block.file)}, ${quote(block.text)});`;
  if (block.language === "js") return withDynamicImports(block.text);
  if (block.language === "html") return "";
  // A command may fail if the page shows what it says.
  const script = block.expected === undefined ? `set -e\n${block.text}` : `${block.text}\ntrue`;
  return `__process.execFileSync("bash", ["-c", ${quote(script)}], { stdio: "inherit" });`;
}

/** Runs a page's blocks as one program, in which each sees the names of those before it, and returns what each printed. */
function runBlocks(blocks, directory) {
  const body = blocks.map((block) => `{\n__fs.writeSync(1, ${quote(MARK)});\n${statementOf(block, blocks)}\n`).join("");
  const program = `import * as __fs from "node:fs";\nimport * as __process from "node:child_process";\n${body}${"}".repeat(blocks.length)}`;
  writeFileSync(join(directory, ".page.mjs"), program);
  const { status } = spawnSync("bash", ["-c", "node .page.mjs > .output 2>&1"], {
    cwd: directory,
    env: {
      ...process.env,
      PATH: dirname(CLI) + delimiter + process.env.PATH,
      PYTHONPATH: join(ROOT, "python"),
      NO_COLOR: "1",
      FORCE_COLOR: undefined,
    },
    timeout: 120_000,
  });
  const [start, ...outputs] = readFileSync(join(directory, ".output"), "utf8").split(MARK);
  assert.equal(status, 0, `the block at line ${blocks[outputs.length - 1]?.line} failed:\n${outputs.at(-1) ?? start}`);
  return outputs;
}

/** Returns what a page of HTML logs. */
async function runInChromium(html, directory) {
  const browser = await launchChromium();
  const lines = [];
  const errors = [];
  try {
    let settle;
    const spoke = new Promise((resolve) => {
      settle = resolve;
    });
    await openSite(browser, directory, html, (page) => {
      page.on("console", (message) => settle((message.type() === "error" ? errors : lines).push(message.text())));
      page.on("pageerror", (error) => settle(errors.push(error.message)));
    });
    await Promise.race([spoke, new Promise((resolve) => setTimeout(resolve, 20_000).unref())]);
  } finally {
    await browser.close();
  }
  assert.deepEqual(errors, []);
  assert.ok(lines.length > 0, "the page logged nothing");
  return lines.join("\n");
}

const flatten = (code) => code.replace(/\s+/g, " ").trim();
const testedGo = files("*.go")
  .map(read)
  .filter((source) => /^(func Example|package main$)/m.test(source))
  .map(flatten);

for (const page of files("README.md", "docs/*.md", "examples/*README.md")) {
  const blocks = blocksOf(read(page));
  const steps = blocks.filter((block) => block.runs || block.file);
  const inGo = blocks.filter((block) => block.language === "go");
  if (steps.length + inGo.length === 0) continue;
  test(page, async () => {
    const directory = join(scratch, page.replaceAll("/", "-"));
    cpSync(example, directory, { recursive: true });
    const outputs = runBlocks(steps, directory);
    const faults = [];
    for (const [i, block] of steps.entries()) {
      const output = block.runs && block.language === "html" ? await runInChromium(block.text, directory) : outputs[i];
      if (block.runs && block.expected !== undefined && !matchesOutput(output, block.expected)) {
        faults.push(`${page}:${block.line} printed:\n${output}\nbut the page shows:\n${block.expected}`);
      }
    }
    for (const block of inGo) {
      if (!testedGo.some((source) => source.includes(flatten(block.text)))) faults.push(`${page}:${block.line} is in no Go example`);
    }
    assert.ok(faults.length === 0, faults.join("\n"));
  });
}

test("each link within the repository leads to a file, and to a heading of it", () => {
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .trim()
      .replaceAll(" ", "-");
  for (const page of files("*.md")) {
    for (const [link, path, anchor] of read(page)
      .replace(/^```.*?^```/gms, "")
      .matchAll(/\]\((?!\w+:)([\w./-]*)(?:#([\w-]+))?\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      assert.ok(existsSync(join(ROOT, target)), `${page}: ${link}`);
      if (anchor)
        assert.ok(
          read(target)
            .match(/^#+ .*/gm)
            .map(anchorOf)
            .includes(anchor),
          `${page}: ${link}`,
        );
    }
  }
});

test("an output matches only what the page shows", () => {
  assert.ok(matchesOutput("a  \nb\nc (1)\n", "a\n...\nc (1)"));
  assert.ok(matchesOutput("[1.5,2,3]", "[1.5,…]"));
  assert.ok(!matchesOutput("[105,2,3]", "[1.5,…]"));
  assert.ok(!matchesOutput("a\nb", "a"));
});
