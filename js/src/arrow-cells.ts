// Reads an Arrow array value by value, where the core has no format for it: maps, lists of lists, and large dictionaries.
// The libraries' own getters will not do, since they turn times and decimals into plain numbers.

import { type Data, isList, offsetsOf, TYPE, validityOf } from "./arrow-data.js";
import { valuesOf } from "./arrow-values.js";
import { Instant } from "./cells.js";
import { isSet, type Values } from "./columns.js";
import { dataError } from "./errors.js";
import { decoder } from "./instance.js";
import * as wire from "./wire.js";

type Reader = (index: number) => unknown;

/** Returns a reader of an array's values. The name is the column's, for the error if its type cannot be read. */
export function readerOf(data: Data, name: string): Reader {
  const read = validReaderOf(data, name);
  const valid = validityOf(data);
  return (index) => (isSet(valid, index) ? read(index) : null);
}

function validReaderOf(data: Data, name: string): Reader {
  const { type } = data;
  if (type.typeId === TYPE.dictionary) return dictionaryReader(data, name);
  if (isList(type)) return itemsReader(data, readerOf(data.children[0] as Data, name));
  if (type.typeId === TYPE.struct) {
    const members = data.children.map((member) => readerOf(member, name));
    return (index) => new Map(members.map((read, at) => [type.children?.[at]?.name, read(index)]));
  }
  if (type.typeId === TYPE.map) {
    const [key, value] = (data.children[0] as Data).children.map((member) => readerOf(member, name)) as [Reader, Reader];
    const entries = itemsReader(data, (index) => [String(key(index)), value(index)] as const);
    return (index) => new Map(entries(index));
  }
  const values = valuesOf(data);
  if (values) return leafReader(values);
  const typeName = Object.entries(TYPE).find(([, id]) => id === type.typeId)?.[0] ?? `id ${type.typeId}`;
  throw dataError(`the column ${JSON.stringify(name)} has the Arrow type ${typeName}, which skewless does not read`);
}

function itemsReader<Item>(data: Data, item: (index: number) => Item): (index: number) => Item[] {
  const offsets = offsetsOf(data);
  return (index) => {
    const start = Number(offsets[index]);
    return Array.from({ length: Number(offsets[index + 1]) - start }, (_, i) => item(start + i));
  };
}

function dictionaryReader({ dictionary, values: indexes }: Data, name: string): Reader {
  const parts = (dictionary?.data ?? []).map((part) => ({ length: part.length, read: readerOf(part, name) }));
  const entryAt = (wanted: number) => {
    let first = 0;
    for (const { length, read } of parts) {
      if (wanted >= first && wanted < first + length) return read(wanted - first);
      first += length;
    }
    throw dataError(`the column ${JSON.stringify(name)} points past the end of its dictionary`);
  };
  const entries = new Map<number, unknown>();
  return (index) => {
    const at = Number(indexes[index]);
    if (!entries.has(at)) entries.set(at, entryAt(at));
    return entries.get(at);
  };
}

const NANOSECONDS_A_DAY = 86_400_000_000_000n;

function leafReader({ format, data, text, offset = 0, local }: Values): Reader {
  if (format === wire.FORMAT_NULLS) return () => null;
  if (format === wire.FORMAT_BITS) return (index) => isSet({ bytes: data as Uint8Array, offset }, index);
  if (text) return (index) => decoder.decode(text.subarray(Number(data[index]), Number(data[index + 1])));
  if (format < wire.FORMAT_DAYS) return (index) => data[index];
  const nanosecondsEach = format === wire.FORMAT_DAYS ? NANOSECONDS_A_DAY : 1000n ** BigInt(wire.FORMAT_NANOS - format);
  const instantAt = (index: number) => new Instant(BigInt(data[index] as bigint) * nanosecondsEach);
  return local ? (index) => wallClockText(instantAt(index)) : instantAt;
}

/** A cell's time is an instant, so one that states no zone goes as text without an offset, which the input reads in its own zone. */
function wallClockText({ microseconds }: Instant): string {
  const fraction = ((microseconds % 1_000_000n) + 1_000_000n) % 1_000_000n;
  const second = new Date(Number((microseconds - fraction) / 1000n));
  return `${second.toJSON()?.slice(0, -5)}.${String(fraction).padStart(6, "0")}`;
}
