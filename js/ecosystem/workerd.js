// Bundles a Worker with the settings that Wrangler gives esbuild, and serves it in workerd on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { build } from "esbuild";
import workerd from "workerd";

/** Returns the Worker's address and its process, which the caller kills. */
export async function startWorker(entry, outdir) {
  const conditions = ["workerd", "worker", "browser"];
  await build({ entryPoints: { worker: entry }, outdir, bundle: true, format: "esm", conditions, loader: { ".wasm": "copy" } });
  return serveWorker(outdir);
}

/** Serves a directory that holds a bundled worker.js and its modules. */
export async function serveWorker(outdir) {
  const modules = readdirSync(outdir)
    .filter((name) => name.endsWith(".wasm"))
    .map((name) => `, (name = "${name}", wasm = embed "${name}")`);
  writeFileSync(
    join(outdir, "config.capnp"),
    `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [(name = "main", worker = (
    modules = [(name = "worker.js", esModule = embed "worker.js")${modules.join("")}],
    compatibilityDate = "${workerd.compatibilityDate}",
  ))],
  sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
);`,
  );
  const child = spawn(workerd.default, ["serve", "config.capnp", "--control-fd=3"], {
    cwd: outdir,
    stdio: ["ignore", "inherit", "inherit", "pipe"],
  });
  const [line] = await Promise.race([once(createInterface(child.stdio[3]), "line"), once(child, "exit").then(() => [])]);
  if (line === undefined) throw new Error("workerd did not start");
  return { url: `http://127.0.0.1:${JSON.parse(line).port}/`, child };
}
