import { usageError } from "./errors.js";
import { packaged } from "./packaged/beside.js";

/** Where the module comes from: compiled, as bytes, or to be fetched. */
export type WasmSource = WebAssembly.Module | BufferSource | URL | string | Response | Promise<Response>;

/** The module that comes with the package, once it has been asked for. */
let ours: Promise<WebAssembly.Module> | undefined;
const compiled = new WeakMap<object, Promise<WebAssembly.Module>>();

/** Compiles the module once for each source. A start that failed is tried afresh the next time. */
export function compile(source?: WasmSource): Promise<WebAssembly.Module> {
  if (source === undefined) {
    ours ??= compileFrom(packaged()).catch((error) => {
      ours = undefined;
      throw error;
    });
    return ours;
  }
  if (typeof source !== "object") return compileFrom(source);
  const module = compiled.get(source) ?? compileFrom(source);
  compiled.set(source, module);
  module.catch(() => compiled.delete(source));
  return module;
}

interface NodeProcess {
  getBuiltinModule(name: "node:fs"): { readFileSync(path: URL): BufferSource };
}

async function compileFrom(given: WasmSource): Promise<WebAssembly.Module> {
  const source = await given;
  // Its tag, unlike its class, is the same for a module that was compiled outside a sandbox.
  if (Object.prototype.toString.call(source) === "[object WebAssembly.Module]") return source as WebAssembly.Module;
  if (typeof source === "string" || source instanceof URL) {
    if (!String(source).startsWith("file:")) return compileFrom(fetch(source));
    // No import of node:fs appears here, so bundlers for the browser have none to resolve.
    const { process } = globalThis as unknown as { process: NodeProcess };
    return WebAssembly.compile(process.getBuiltinModule("node:fs").readFileSync(new URL(source)));
  }
  if (typeof source !== "object" || !("arrayBuffer" in source)) return WebAssembly.compile(source as BufferSource);
  const response = source as Response;
  if (!response.ok) throw usageError(`the module could not be fetched from ${response.url}: HTTP status ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}
