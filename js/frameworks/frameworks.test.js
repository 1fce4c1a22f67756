// The packed tarball works, under no configuration, with the build tools that are too large for "make test".
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { nodeResolve } from "@rollup/plugin-node-resolve";
import { rollup } from "rollup";
import { exec, projectWithTarball, root } from "../ecosystem/project.js";
import { serveWorker } from "../ecosystem/workerd.js";
import { launchChromium } from "../test/chromium.js";

// Wrangler's banner comes with a check for updates.
Object.assign(process.env, { NEXT_TELEMETRY_DISABLED: "1", WRANGLER_SEND_METRICS: "false", WRANGLER_HIDE_BANNER: "true" });

// Within this directory, the project finds the tools as if they were its own.
const project = await projectWithTarball(import.meta.dirname);
after(() => rmSync(project, { recursive: true, maxRetries: 5 }));
cpSync(join(import.meta.dirname, "app"), project, { recursive: true });
const tool = (name) => join(import.meta.dirname, "node_modules/.bin", name);

test("Rollup, for Node and for a browser, in development and in production", async () => {
  for (const condition of ["development", "production"]) {
    for (const [format, name, browser] of [
      ["es", "bundle.mjs", false],
      ["cjs", "bundle.cjs", false],
      ["iife", "bundle.js", true],
    ]) {
      const plugins = [nodeResolve({ browser, exportConditions: [condition] })];
      const bundle = await rollup({ input: join(project, "print.js"), plugins, onwarn: assert.fail });
      await bundle.write({ format, file: join(project, "rollup", name) });
      if (!browser) assert.equal(await exec(project, process.execPath, join("rollup", name)), "z is 3\n");
    }
    await inChromium(async (page) => {
      const [message] = await Promise.all([page.waitForEvent("console"), page.addScriptTag({ path: join(project, "rollup/bundle.js") })]);
      assert.equal(message.text(), "z is 3");
    });
  }
});

async function inChromium(use) {
  const browser = await launchChromium();
  try {
    await use(await browser.newPage());
  } finally {
    await browser.close();
  }
}

async function startNext(t) {
  const args = ["start", "--hostname", "127.0.0.1", "--port", "0"];
  const server = spawn(tool("next"), args, { cwd: project, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(server, "exit");
  t.after(() => server.kill() && exited);
  for await (const line of createInterface(server.stdout)) {
    const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(line) ?? [];
    if (url) return url;
  }
  throw new Error("Next.js did not start");
}

// With --webpack, Next.js 16.5 cannot build even an empty edge route.
for (const [bundler, routes] of [
  ["--turbopack", ["node", "edge"]],
  ["--webpack", ["node"]],
]) {
  test(`Next.js with ${bundler}: a page, and the routes ${routes.join(" and ")}`, async (t) => {
    if (!routes.includes("edge")) rmSync(join(project, "app/edge"), { recursive: true });
    await exec(project, tool("next"), "build", bundler);
    const url = await startNext(t);
    for (const route of routes) assert.equal(await (await fetch(`${url}/${route}`)).text(), "3", route);
    await inChromium(async (page) => {
      await page.goto(`${url}/browser`);
      assert.equal(await page.locator("output").textContent(), "3");
    });
  });
}

test("Wrangler's own bundle of the example Worker", async (t) => {
  cpSync(join(root, "examples/worker"), project, { recursive: true });
  await exec(project, tool("wrangler"), "deploy", "--dry-run", "--outdir", "wrangler");
  const { url, child } = await serveWorker(join(project, "wrangler"));
  t.after(() => child.kill());
  const post = (row) => fetch(url, { method: "POST", body: JSON.stringify(row) });
  assert.equal((await (await post({ plan: "pro", months: 3 })).json()).scores.length, 1);
  assert.equal((await post({ plan: "gold", months: 3 })).status, 422);
});
