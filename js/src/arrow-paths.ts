// Offers each leaf of an Arrow struct as a column of its own, named by its path: user.home.rooms, or cart[].price.

import { type Data, type Field, isList, offsetsOf, TYPE, type Type, validityOf } from "./arrow-data.js";
import { bitsWhere, isSet } from "./columns.js";

/** A column, or a leaf of one. */
export interface Leaf {
  name: string;
  column: number;
  /** The child to take at each level, from the column down. A list has one child. */
  steps: number[];
  type?: Type | undefined;
}

function holdsStruct(type: Type | undefined): boolean {
  if (type === undefined) return false;
  return type.typeId === TYPE.struct || (isList(type) && holdsStruct(type.children?.[0]?.type));
}

export function leavesOf(fields: readonly Field[]): Leaf[] {
  if (!fields.some(({ type }) => holdsStruct(type))) return fields.map(({ name, type }, column) => ({ name, column, steps: [], type }));
  const leaves: Leaf[] = [];
  const plainNames = new Set(fields.filter(({ type }) => !holdsStruct(type)).map(({ name }) => name));
  const descend = (type: Type | undefined, { name, column, steps }: Leaf) => {
    if (type === undefined || !holdsStruct(type)) {
      // A column that is spelled with the dots wins over a path.
      if (steps.length === 0 || !plainNames.has(name)) leaves.push({ name, column, steps, type });
      return;
    }
    for (const [step, child] of (type.children ?? []).entries()) {
      const path = isList(type) ? `${name}[]` : `${name}.${child.name}`;
      descend(child.type, { name: path, column, steps: [...steps, step] });
    }
  };
  for (const [column, { name, type }] of fields.entries()) descend(type, { name, column, steps: [] });
  return leaves;
}

/** Returns the leaf that some steps lead to, as an array with an entry for each of the given array's. It shares the values. */
export function leafOf(data: Data, steps: readonly number[]): Data {
  const [step, ...rest] = steps;
  if (step === undefined) return data;
  const leaf = leafOf(data.children[step] as Data, rest);
  return isList(data.type) ? listOf(data, leaf) : withNullsOf(data, leaf);
}

/** Copies an array's description. Spreading would miss the fields that apache-arrow has as getters. */
function copyOf(from: Data): Data {
  const { type, length, offset, nullCount, values, children, dictionary, valueOffsets, offsets, variadicBuffers, data } = from;
  const validity = from.nullBitmap ?? from.validity;
  return { type, length, offset, nullCount, validity, values, children, dictionary, valueOffsets, offsets, variadicBuffers, data };
}

/** A member is null wherever its struct is, whatever its own buffers hold there. */
function withNullsOf(struct: Data, member: Data): Data {
  const outer = validityOf(struct);
  if (outer === undefined) return member;
  const inner = validityOf(member);
  const offset = member.offset ?? 0;
  const { bytes } = bitsWhere(offset + struct.length, (bit) => bit >= offset && isSet(outer, bit - offset) && isSet(inner, bit - offset));
  return { ...copyOf(member), length: struct.length, nullCount: struct.nullCount, validity: bytes };
}

/** Puts a list's offsets over a leaf of its items. Lists within lists become one list. */
function listOf(list: Data, items: Data): Data {
  if (!isList(items.type)) return { ...copyOf(list), children: [items] };
  const inner = offsetsOf(items);
  const outer = offsetsOf(list);
  const valueOffsets = Int32Array.from({ length: list.length + 1 }, (_, row) => Number(inner[Number(outer[row])] ?? 0));
  return { ...copyOf(list), type: { typeId: TYPE.list }, valueOffsets, children: items.children };
}
