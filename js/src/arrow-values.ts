// Gives the values of an Arrow array in one of the core's formats. Most are the array's own buffers, and the rest are converted.

import { bytesOf, type Data, offsetsOf, TYPE, validityOf } from "./arrow-data.js";
import { formatOf, isSet, type Values } from "./columns.js";
import { encoder } from "./instance.js";
import type { NumberArray } from "./types.js";
import * as wire from "./wire.js";

const HALF_PRECISION = 0;
const DAY_UNIT = 0;

/** Returns undefined for a type that holds other arrays, or that skewless does not read. */
export function valuesOf(data: Data): Values | undefined {
  const { typeId, unit = 0, precision } = data.type;
  const { values } = data;
  const valid = validityOf(data);
  switch (typeId) {
    case TYPE.float:
      if (precision === HALF_PRECISION) {
        return { format: wire.FORMAT_FLOAT32, data: Float32Array.from(values as Uint16Array, fromHalf), valid };
      }
      return { format: formatOf(values) as number, data: values, valid };
    case TYPE.int:
      return { format: formatOf(values) as number, data: values, valid };
    case TYPE.utf8:
    case TYPE.binary:
    case TYPE.largeUtf8:
    case TYPE.largeBinary:
    case TYPE.fixedSizeBinary:
      return { format: wire.FORMAT_TEXT, data: offsetsOf(data), text: values as Uint8Array, valid };
    case TYPE.null:
      return { format: wire.FORMAT_NULLS, data: values };
    case TYPE.bool:
      return { format: wire.FORMAT_BITS, data: values, offset: data.offset ?? 0, valid };
    case TYPE.date:
      if (unit === DAY_UNIT) return { format: wire.FORMAT_DAYS, data: values, valid, local: true };
      return { format: wire.FORMAT_MILLIS, data: asInt64(values), valid, local: true };
    case TYPE.timestamp:
      return { format: wire.FORMAT_SECONDS + unit, data: asInt64(values), valid, local: !data.type.timezone };
    case TYPE.duration:
      // Durations are seconds, as in expressions: the unit that a table happens to use must not change a feature.
      return { format: wire.FORMAT_FLOAT64, data: Float64Array.from(asInt64(values), (count) => Number(count) / 1000 ** unit), valid };
    case TYPE.decimal:
      return decimalsOf(data);
    case TYPE.utf8View:
    case TYPE.binaryView:
      return viewsOf(data);
    default:
      return undefined;
  }
}

const asInt64 = (values: NumberArray): BigInt64Array => new BigInt64Array(values.buffer, values.byteOffset, values.byteLength >>> 3);

function fromHalf(bits: number): number {
  const sign = bits >> 15 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  if (exponent === 31) return fraction === 0 ? sign * Infinity : Number.NaN;
  if (exponent === 0) return sign * fraction * 2 ** -24;
  return sign * (1024 + fraction) * 2 ** (exponent - 25);
}

/** A decimal goes as its digits, such as 1250e-2, so that the core rounds it once, to the input's type. */
function decimalsOf(data: Data): Values {
  const { bitWidth = 128, scale = 0 } = data.type;
  const words = new Uint32Array(data.values.buffer, data.values.byteOffset, data.values.byteLength >>> 2);
  const wordsEach = bitWidth / 32;
  const exponent = scale === 0 ? "" : `e${scale > 0 ? "-" : "+"}${Math.abs(scale)}`;
  const offsets = new Int32Array(data.length + 1);
  let text = "";
  for (let i = 0; i < data.length; i++) {
    let digits = 0n;
    for (let word = wordsEach - 1; word >= 0; word--) digits = (digits << 32n) | BigInt(words[i * wordsEach + word] ?? 0);
    text += BigInt.asIntN(bitWidth, digits) + exponent;
    offsets[i + 1] = text.length;
  }
  return { format: wire.FORMAT_TEXT, data: offsets, text: encoder.encode(text), valid: validityOf(data) };
}

const VIEW_BYTES = 16;
const LONGEST_INLINE = 12;

/** Joins the strings of an array of views. A view has a length, and then the string itself or the buffer and place that it is at. */
function viewsOf(data: Data): Values {
  const bytes = bytesOf(data.values);
  const views = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const buffers = data.variadicBuffers ?? data.data ?? [];
  const valid = validityOf(data);
  const offsets = new Int32Array(data.length + 1);
  for (let i = 0; i < data.length; i++) {
    const length = isSet(valid, i) ? views.getInt32(i * VIEW_BYTES, true) : 0;
    offsets[i + 1] = (offsets[i] as number) + length;
  }
  const text = new Uint8Array(offsets[data.length] as number);
  for (let i = 0; i < data.length; i++) {
    const view = i * VIEW_BYTES;
    const to = offsets[i] as number;
    const length = (offsets[i + 1] as number) - to;
    if (length > LONGEST_INLINE) {
      const from = views.getInt32(view + 12, true);
      text.set((buffers[views.getInt32(view + 8, true)] as Uint8Array).subarray(from, from + length), to);
    } else {
      for (let k = 0; k < length; k++) text[to + k] = bytes[view + 4 + k] as number;
    }
  }
  return { format: wire.FORMAT_TEXT, data: offsets, text, valid };
}
