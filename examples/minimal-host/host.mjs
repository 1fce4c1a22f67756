// A whole host of skewless.wasm, which uses nothing but docs/abi.md and Node's WebAssembly. It prints the outputs of some JSON rows.
//
//   node host.mjs skewless.wasm pipeline.json rows.json
import { readFileSync } from "node:fs";

const VERSION = 2;
const [RESULT_FLAGS, RESULT_USED, RESULT_REPLY, RESULT_BUFFERS, RESULT_WORDS] = [0, 1, 3, 5, 7];
const [FAILED, DONE, REPLANNED] = [1, 2, 4];
const [BEGIN, END] = [1, 2];
const ARRAYS = {
  float32: Float32Array,
  float64: Float64Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  timestamp: BigInt64Array,
  bool: Uint8Array,
};

/** Starts an instance, with stubs for the little that it asks of WASI. */
function start(bytes) {
  const module = new WebAssembly.Module(bytes);
  const write = (at, number) => {
    new DataView(exports.memory.buffer).setUint32(at, number, true);
    return 0;
  };
  const stubs = {
    args_sizes_get: (a, b) => write(a, 0) + write(b, 0),
    environ_sizes_get: (a, b) => write(a, 0) + write(b, 0),
    args_get: () => 0,
    environ_get: () => 0,
    random_get: () => 0,
    sched_yield: () => 0,
    clock_time_get: (_clock, _precision, at) => write(at, 1) + write(at + 4, 0),
    poll_oneoff: (_in, _out, _count, at) => write(at, 0),
  };
  const imports = WebAssembly.Module.imports(module).map(({ name }) => [name, stubs[name] ?? (() => 52)]);
  const { exports } = new WebAssembly.Instance(module, { wasi_snapshot_preview1: Object.fromEntries(imports) });
  exports._initialize();
  if (exports.skewless_version() !== VERSION) throw new Error("the module has another interface version");
  return exports;
}

/** Fills a new inbox. */
function send(wasm, bytes) {
  const at = wasm.skewless_inbox(bytes.length, 0) >>> 0;
  new Uint8Array(wasm.memory.buffer).set(bytes, at);
}

/** Copies the result at an address out of the module, and throws if it is a failure. */
function receive(wasm, address) {
  const words = new Uint32Array(wasm.memory.buffer, address >>> 0);
  const bytesAt = (word) => Buffer.from(new Uint8Array(wasm.memory.buffer, words[word], words[word + 1]));
  const flags = words[RESULT_FLAGS];
  const text = bytesAt(RESULT_REPLY).toString();
  const reply = text ? JSON.parse(text) : undefined;
  if (flags & FAILED) throw new Error(reply.message);
  const count = words[RESULT_BUFFERS];
  const buffers = Array.from({ length: count }, (_, i) => bytesAt(RESULT_WORDS + 2 * i));
  const layout = flags & REPLANNED ? JSON.parse(bytesAt(RESULT_WORDS + 2 * count).toString()) : undefined;
  return { flags, used: words[RESULT_USED], reply, buffers, layout };
}

function call(wasm, request, payload = Buffer.alloc(0)) {
  const text = Buffer.from(JSON.stringify(request));
  const padding = Buffer.alloc(-text.length & 7);
  send(wasm, Buffer.concat([text, padding, payload]));
  return receive(wasm, wasm.skewless_call(text.length, payload.length)).reply;
}

/** Takes JSON rows through a pipeline, and returns the layout and the joined buffers. */
function transform(wasm, pipeline, rows) {
  const { session } = call(wasm, { method: "transform", pipeline });
  call(wasm, { method: "decode", session, options: { format: "jsonl" } });
  send(wasm, rows);
  const feeds = [];
  let start = 0;
  do {
    const step = feeds.length === 0 ? BEGIN | END : END;
    feeds.push(receive(wasm, wasm.skewless_feed_text(session, step, start, rows.length, 0)));
    start += feeds.at(-1).used;
  } while (!(feeds.at(-1).flags & DONE));
  call(wasm, { method: "release", handles: [session] });
  const { layout } = feeds.findLast((feed) => feed.layout);
  const join = (index) => new Uint8Array(Buffer.concat(feeds.flatMap((feed) => feed.buffers[index] ?? []))).buffer;
  return { layout, buffers: Array.from({ length: layout.marks }, (_, index) => join(index)) };
}

/** Returns an output's values, and the splits between its rows if it is ragged. */
function read({ type, width, buffers: at }, buffers) {
  const splits = at.splits && [...new Int32Array(buffers[at.splits])];
  if (type !== "string") return { width, splits, values: [...new ARRAYS[type](buffers[at.values])] };
  const offsets = [...new Int32Array(buffers[at.offsets])];
  const text = Buffer.from(buffers[at.values]);
  return { width, splits, values: offsets.slice(1).map((end, i) => text.toString("utf8", offsets[i], end)) };
}

const [moduleFile, pipelineFile, rowsFile] = process.argv.slice(2).map((path) => readFileSync(path));
const wasm = start(moduleFile);
const { pipeline } = call(wasm, { method: "load" }, pipelineFile);
const { layout, buffers } = transform(wasm, pipeline, rowsFile);
const outputs = Object.fromEntries(layout.outputs.map((output) => [output.name, read(output, buffers)]));
console.log(JSON.stringify(outputs, (_, value) => (typeof value === "bigint" ? String(value) : value)));
