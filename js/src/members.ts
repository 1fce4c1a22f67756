// The keys and values of anything that may be a row, or an object within one: a plain object, an instance of a class, a Map or a form.

/** A Map, FormData, URLSearchParams or Headers. */
interface Form {
  keys(): Iterable<unknown>;
  get(key: unknown): unknown;
  has(key: unknown): boolean;
  getAll?(key: string): unknown[];
}

export function isForm(value: object): value is Form {
  const { keys, get, has } = value as Form;
  return typeof get === "function" && typeof has === "function" && typeof keys === "function";
}

const gettersByPrototype = new WeakMap<object, string[]>();

/** Returns the names of the getters that a class has or inherits. */
function gettersOf(prototype: object | null): string[] {
  // The last prototype is Object's, of whichever realm.
  if (prototype === null || Object.getPrototypeOf(prototype) === null) return [];
  let names = gettersByPrototype.get(prototype);
  if (names === undefined) {
    const descriptors = Object.entries(Object.getOwnPropertyDescriptors(prototype));
    names = [...descriptors.filter(([, { get }]) => get).map(([name]) => name), ...gettersOf(Object.getPrototypeOf(prototype))];
    gettersByPrototype.set(prototype, names);
  }
  return names;
}

/** Returns each key once, without running a getter. */
export function keysOf(value: object): string[] {
  const keys: string[] = [];
  if (isForm(value)) return [...new Set(Array.from(value.keys(), String))];
  for (const key in value) keys.push(key);
  const getters = gettersOf(Object.getPrototypeOf(value));
  return getters.length === 0 ? keys : [...new Set([...keys, ...getters])];
}

export function memberOf(value: object, key: string): unknown {
  if (!isForm(value)) return (value as Record<string, unknown>)[key];
  // A form may repeat a name, as a group of checkboxes does, and `get` has only the first value.
  const all = value.getAll?.(key) ?? [];
  if (all.length > 1) return all;
  // A Map's key may be a number, which an object would have spelled as text.
  return value.has(key) ? value.get(key) : value.get(Number(key));
}

/** Returns keys and values in turn. */
export function membersOf(value: object): unknown[] {
  const members: unknown[] = [];
  for (const key of keysOf(value)) members.push(key, memberOf(value, key));
  return members;
}
