// Builds dist/ from src/ and the module, and fails if the two together are over their size budget.
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const BUDGET = 1_000_000;
const path = (name) => fileURLToPath(new URL(name, import.meta.url));
const gzipped = (name) => gzipSync(readFileSync(path(name)), { level: 9 });

/** Builds an entry point that finds the module as one file of src/packaged does. The exports of package.json choose among them. */
function entryPoint(outfile, packaged, options) {
  const choose = {
    name: "packaged",
    setup: (bundler) => bundler.onResolve({ filter: /\/packaged\// }, () => ({ path: path(`src/packaged/${packaged}.ts`) })),
  };
  return build({
    entryPoints: [path("src/index.ts")],
    outfile: path(`dist/${outfile}`),
    bundle: true,
    format: "esm",
    target: "es2022",
    minify: true,
    sourcemap: true,
    external: ["*.wasm", "*.wasm?module"],
    plugins: [choose],
    ...options,
  });
}

const module = gzipped("../wasm/skewless.wasm");
const embedding = {
  define: { EMBEDDED_MODULE: JSON.stringify(module.toString("base64")) },
  banner: { js: `/*! This file includes a part of fflate.\n${readFileSync(path("../node_modules/fflate/LICENSE"))}\n*/` },
};
await Promise.all([
  entryPoint("index.js", "beside"),
  entryPoint("workerd.js", "workerd"),
  entryPoint("edge-light.js", "edge-light"),
  entryPoint("embedded.js", "embedded", embedding),
  entryPoint("bundled.js", "bundled", embedding),
  entryPoint("commonjs/index.js", "commonjs", { format: "cjs", platform: "node" }),
]);
cpSync(path("../wasm/skewless.wasm"), path("dist/skewless.wasm"));

execFileSync(process.execPath, [path("../node_modules/typescript/bin/tsc"), "-p", path("tsconfig.json")], { stdio: "inherit" });
cpSync(path("dist/types"), path("dist/commonjs"), { recursive: true });
writeFileSync(path("dist/commonjs/package.json"), '{ "type": "commonjs" }\n');

const size = module.length + gzipped("dist/index.js").length;
console.error(`module and loader: ${size} bytes gzipped, of ${BUDGET}`);
if (size >= BUDGET) process.exit(1);
