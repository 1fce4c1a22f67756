import { packaged as beside } from "./beside.js";
import { packaged as embedded } from "./embedded.js";

/**
 * For production builds, where no export condition tells Vite, which copies the file that a URL names, from Rollup, which
 * leaves it behind. Vite alone defines import.meta.env. It does so while it builds, and so drops the embedded copy.
 */
export const packaged = (): URL | BufferSource => (import.meta.env?.SSR === false ? beside() : embedded());
