declare module "*.wasm" {
  const module: WebAssembly.Module;
  export default module;
}

declare module "*.wasm?module" {
  const module: WebAssembly.Module;
  export default module;
}

interface ImportMeta {
  readonly env?: { readonly SSR?: boolean };
}
