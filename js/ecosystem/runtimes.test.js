// The packed tarball gives the native engine's bytes in each runtime, and with each bundler, under no configuration.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { EdgeVM } from "@edge-runtime/vm";
import { build } from "esbuild";
import sirv from "sirv";
import * as vite from "vite";
import webpack from "webpack";
import which from "which";
import { launchChromium } from "../test/chromium.js";
import { emptyProject, exec, projectWithTarball, root } from "./project.js";
import { startWorker } from "./workerd.js";

const [project, printed, chromium] = await Promise.all([
  projectWithTarball(),
  exec(root, "go", "run", "./js/ecosystem/corpus"),
  launchChromium(),
]);
const { files, cases, results: expected } = JSON.parse(printed);
const at = (...names) => join(project, ...names);
const tool = (name) => join(root, "js/ecosystem/node_modules/.bin", name);

/** Each engine gets the whole corpus. A further way of reaching an engine gets the main job, which is its first case. */
const CORPORA = { "corpus.json": cases.length, "main.json": 1 };
cpSync(join(root, "js/ecosystem/app"), project, { recursive: true });
for (const [name, length] of Object.entries(CORPORA)) writeFileSync(at(name), JSON.stringify({ files, cases: cases.slice(0, length) }));

const serveFile = sirv(project, { dev: true });
const server = createServer(async (request, response) => {
  if (request.method !== "POST") return serveFile(request, response);
  server.emit("results", await json(request));
  response.end();
});
await once(server.listen(0, "127.0.0.1"), "listening");
const origin = `http://127.0.0.1:${server.address().port}`;

after(async () => {
  await chromium.close();
  server.close().closeAllConnections();
  rmSync(project, { recursive: true, maxRetries: 5 });
});

function assertGolden(results, corpus) {
  assert.equal(results.error, undefined);
  const wanted = expected.native.slice(0, CORPORA[corpus]);
  const differing = wanted.flatMap((result, i) =>
    Object.keys(result).flatMap((key) => (results[i]?.[key] === result[key] ? [] : [`${result.name}: ${key}`])),
  );
  assert.deepEqual(differing, []);
}

async function inScript(corpus, command, ...args) {
  rmSync(at("results.json"), { force: true });
  await exec(project, command, ...args, corpus, "results.json");
  assertGolden(JSON.parse(readFileSync(at("results.json"), "utf8")), corpus);
}

async function inChromium(corpus, url) {
  const page = await chromium.newPage();
  const failed = new Promise((_, reject) => page.on("pageerror", reject));
  const [request] = await Promise.race([
    Promise.all([page.waitForRequest("**/results", { timeout: 120_000 }), page.goto(`${url}?/${corpus}`)]),
    failed,
  ]);
  assertGolden(request.postDataJSON(), corpus);
  await page.close();
}

function pageOf(directory, script) {
  writeFileSync(at(directory, "index.html"), `<!doctype html><script src="${script}"></script>`);
  return `${origin}/${directory}/index.html`;
}

test("the corpus has every operator's examples, and rows that they take", () => {
  assert.equal(
    new Set(cases.slice(1).map(({ name }) => name.split(" ")[0])).size,
    readdirSync(join(root, "core/internal/pipeline/op/examples")).filter((name) => name.endsWith(".json")).length - 1,
  );
  const digitsOfARow = 8;
  assert.deepEqual(
    expected.native.filter(({ kept, outputs }) => kept.length < 20 * digitsOfARow || outputs === "").map(({ name }) => name),
    [],
  );
});

test("wazero", () => assertGolden(expected.wazero, "corpus.json"));

test("Node, as a module", () => inScript("corpus.json", process.execPath, "script.mjs"));

test("Node, as CommonJS", () => inScript("main.json", process.execPath, "script.cjs"));

test("Deno", () => inScript("corpus.json", tool("deno"), "run", "--allow-read=.", "--allow-write=results.json", "script.mjs"));

test("Bun", () => inScript("corpus.json", tool("bun"), "script.mjs"));

test("Chromium, from a plain module script", () => inChromium("corpus.json", `${origin}/plain.html`));

test("Firefox, from a plain module script", { timeout: 180_000 }, async (t) => {
  const path = process.env.FIREFOX ?? which.sync("firefox-esr", { nothrow: true }) ?? which.sync("firefox");
  mkdirSync(at("profile"));
  // With no name resolved, the browser's own services reach nothing.
  writeFileSync(
    at("profile/user.js"),
    'user_pref("network.dns.disabled", true);\nuser_pref("network.captive-portal-service.enabled", false);\n',
  );
  const firefox = spawn(path, ["--headless", "--no-remote", "--profile", at("profile"), `${origin}/plain.html?/corpus.json`], {
    stdio: "ignore",
  });
  const exited = once(firefox, "exit");
  t.after(() => firefox.kill() && exited);
  const [results] = await Promise.race([once(server, "results"), exited.then(() => [{ error: "Firefox exited" }])]);
  assertGolden(results, "corpus.json");
});

test("workerd, which also loads a pipeline at a Worker's top level", async (t) => {
  const { url, child } = await startWorker(at("worker.js"), at("workerd"));
  t.after(() => child.kill());
  assert.equal(await (await fetch(url)).json(), 3);
  assertGolden(await (await fetch(url, { method: "POST", body: readFileSync(at("corpus.json")) })).json(), "corpus.json");
});

async function inEdgeVM(bundling, sandbox) {
  const { outputFiles } = await build({ entryPoints: [at("edge.js")], bundle: true, write: false, ...bundling });
  const vm = new EdgeVM({ initialCode: outputFiles[0].text, ...sandbox });
  assertGolden(JSON.parse(await vm.context.answer(readFileSync(at("main.json"), "utf8"))), "main.json");
}

test("Vercel's edge runtime, from a plain bundle", () => inEdgeVM());

test("Vercel's edge runtime, where only the platform may compile", async () => {
  // The platform turns an import that ends in "?module" into a global that it has compiled.
  const paths = [];
  const bind = (bundler) => {
    bundler.onResolve({ filter: /\.wasm\?module$/ }, (args) => ({
      path: join(args.resolveDir, args.path.replace("?module", "")),
      namespace: "binding",
    }));
    bundler.onLoad({ filter: /./, namespace: "binding" }, ({ path }) => ({
      contents: `export default globalThis.bindings[${paths.push(path) - 1}]`,
    }));
  };
  const extend = (context) => Object.assign(context, { bindings: paths.map((path) => new WebAssembly.Module(readFileSync(path))) });
  await inEdgeVM(
    { conditions: ["edge-light"], plugins: [{ name: "bindings", setup: bind }] },
    { extend, codeGeneration: { strings: false, wasm: false } },
  );
});

test("Vite's build, which keeps the modules as files", async () => {
  await vite.build({ root: project, base: "./", logLevel: "error" });
  assert.equal(readdirSync(at("dist/assets")).filter((name) => name.endsWith(".wasm")).length, 2);
  const scripts = readdirSync(at("dist/assets")).filter((name) => name.endsWith(".js"));
  assert.ok(scripts.every((name) => readFileSync(at("dist/assets", name)).length < 200_000));
  await inChromium("main.json", `${origin}/dist/index.html`);
});

test("Vite's development server", async (t) => {
  process.env.NODE_ENV = "development"; // Vite's build has set it for this whole process
  const development = await vite.createServer({
    root: project,
    logLevel: "error",
    optimizeDeps: { entries: ["index.html"] },
    server: { host: "127.0.0.1", port: 0 },
  });
  t.after(() => development.close());
  await development.listen();
  await inChromium("main.json", development.resolvedUrls.local[0]);
});

test("esbuild, for a browser", async () => {
  const { warnings } = await build({ entryPoints: [at("page.js")], bundle: true, outdir: at("esbuild") });
  assert.deepEqual(warnings, []);
  await inChromium("main.json", pageOf("esbuild", "page.js"));
});

test("esbuild, for Node", async () => {
  await build({ entryPoints: [at("script.cjs")], bundle: true, platform: "node", outfile: at("esbuild/script.cjs") });
  await inScript("main.json", process.execPath, "esbuild/script.cjs");
});

test("webpack", async () => {
  const stats = await promisify(webpack)({ context: project, entry: "./page.js", mode: "production", output: { path: at("webpack") } });
  assert.deepEqual(stats.compilation.errors, []);
  await inChromium("main.json", pageOf("webpack", "main.js"));
});

test("TypeScript finds the types from a module and from CommonJS", async () => {
  const program =
    'import type { Report } from "skewless";\nimport { load } from "skewless/serve";\n' +
    'export const report: Promise<Report> = load("{}").then((pipeline) => pipeline.validate([]));\n';
  for (const name of ["typed.mts", "typed.cts"]) writeFileSync(at(name), program);
  await exec(project, join(root, "node_modules/.bin/tsc"), "--noEmit", "--strict", "--module", "node16", "typed.mts", "typed.cts");
});

test("the package installs from a git URL, with no Go", async (t) => {
  const [repository, user] = [at("repository"), emptyProject()];
  t.after(() => rmSync(user, { recursive: true }));
  for (const name of [
    ".gitignore",
    ".npmrc",
    "package.json",
    "package-lock.json",
    "js/build.mjs",
    "js/tsconfig.json",
    "js/src",
    "wasm/skewless.wasm",
    "wasm/skewless-serve.wasm",
  ]) {
    cpSync(join(root, name), join(repository, name), { recursive: true });
  }
  const git = (...args) =>
    exec(repository, "git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", ...args);
  await git("init");
  await git("add", ".");
  await git("commit", "-m", "Add the package");
  await exec(user, "npm", "install", "--prefer-offline", "--no-audit", `git+${pathToFileURL(repository)}`);
  cpSync(join(root, "js/ecosystem/app"), user, { recursive: true });
  await inScript("main.json", process.execPath, join(user, "script.mjs"));
});
