// Makes a project outside the checkout that depends on the package, as a user's would.
import { execFile } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** Runs a program, and returns what it printed. */
export async function exec(cwd, command, ...args) {
  const env = { ...process.env, DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1" };
  try {
    return (await promisify(execFile)(command, args, { cwd, env, maxBuffer: 1 << 30 })).stdout;
  } catch (error) {
    throw new Error(error.message + error.stdout);
  }
}

export function emptyProject(parent = tmpdir()) {
  const directory = mkdtempSync(join(parent, "skewless-"));
  writeFileSync(join(directory, "package.json"), '{ "private": true, "type": "module" }');
  return directory;
}

/** Packs the package as it has been built, and installs the tarball in a new project, which the caller removes. */
export async function projectWithTarball(parent) {
  const directory = emptyProject(parent);
  const [{ filename }] = JSON.parse(await exec(root, "npm", "pack", "--json", "--ignore-scripts", "--pack-destination", directory));
  await exec(directory, "npm", "install", "--offline", "--no-audit", `./${filename}`);
  return directory;
}
