// Serves the page and the package on loopback. The page is static, so any host of files will do in its place.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";

const PACKAGE = "/node_modules/skewless/js/dist";
const FILES = new Map([
  ["/", ["public/index.html", "text/html"]],
  ["/app.js", ["public/app.js", "text/javascript"]],
  ["/pipeline.json", ["public/pipeline.json", "application/json"]],
  [`${PACKAGE}/index.js`, ["../../js/dist/index.js", "text/javascript"]],
  [`${PACKAGE}/skewless.wasm`, ["../../js/dist/skewless.wasm", "application/wasm"]],
]);

export const server = createServer((request, response) => {
  if (!FILES.has(request.url)) return response.writeHead(404).end();
  const [path, type] = FILES.get(request.url);
  return response.writeHead(200, { "Content-Type": type }).end(readFileSync(new URL(path, import.meta.url)));
});

await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
export const address = `http://127.0.0.1:${server.address().port}/`;
console.log(address);
