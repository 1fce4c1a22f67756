// Builds dist/ from src/ and the modules, and fails if a module and its loader are together over their size budget.
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

/** The package's two entries. Each has a file of dist for each way of finding its module, named with its prefix. */
const ENTRIES = [
  { name: "index", prefix: "", module: "skewless.wasm", budget: 750_000 },
  { name: "serve", prefix: "serve-", module: "skewless-serve.wasm", budget: 500_000 },
];

const path = (name) => fileURLToPath(new URL(name, import.meta.url));
const gzipped = (name) => gzipSync(readFileSync(path(name)), { level: 9 });

/** Builds an entry so that it finds its module as one file of src/packaged does. The exports of package.json choose among them. */
function bundle(entry, outfile, packaged, options) {
  const choose = (bundler) => {
    bundler.onResolve({ filter: /\/packaged\// }, () => ({ path: path(`src/packaged/${packaged}.ts`) }));
    // Bundlers find a module only by its name in the code, so the name cannot be a variable.
    bundler.onLoad({ filter: /[\\/]packaged[\\/][\w-]+\.ts$/ }, (file) => ({
      contents: readFileSync(file.path, "utf8").replaceAll("skewless.wasm", entry.module),
      loader: "ts",
    }));
  };
  return build({
    entryPoints: [path(`src/${entry.name}.ts`)],
    outfile: path(`dist/${outfile}`),
    bundle: true,
    format: "esm",
    target: "es2022",
    minify: true,
    sourcemap: true,
    external: ["*.wasm", "*.wasm?module"],
    plugins: [{ name: "packaged", setup: choose }],
    ...options,
  });
}

for (const entry of ENTRIES) {
  const { name, prefix, module, budget } = entry;
  const compressed = gzipped(`../wasm/${module}`);
  const embedding = {
    define: { EMBEDDED_MODULE: JSON.stringify(compressed.toString("base64")) },
    banner: { js: `/*! This file includes a part of fflate.\n${readFileSync(path("../node_modules/fflate/LICENSE"))}\n*/` },
  };
  await Promise.all([
    bundle(entry, `${name}.js`, "beside"),
    bundle(entry, `${prefix}workerd.js`, "workerd"),
    bundle(entry, `${prefix}edge-light.js`, "edge-light"),
    bundle(entry, `${prefix}embedded.js`, "embedded", embedding),
    bundle(entry, `${prefix}bundled.js`, "bundled", embedding),
    bundle(entry, `commonjs/${name}.js`, "commonjs", { format: "cjs", platform: "node" }),
  ]);
  cpSync(path(`../wasm/${module}`), path(`dist/${module}`));

  const size = compressed.length + gzipped(`dist/${name}.js`).length;
  console.error(`${module} and its loader: ${size} bytes gzipped, of ${budget}`);
  if (size >= budget) process.exitCode = 1;
}

execFileSync(process.execPath, [path("../node_modules/typescript/bin/tsc"), "-p", path("tsconfig.json")], { stdio: "inherit" });
cpSync(path("dist/types"), path("dist/commonjs"), { recursive: true });
writeFileSync(path("dist/commonjs/package.json"), '{ "type": "commonjs" }\n');
