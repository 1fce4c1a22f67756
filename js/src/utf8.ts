/** Returns the bytes that a UTF-16 unit takes in UTF-8, if it is not half of a pair. */
function sizeOf(unit: number): number {
  if (unit < 0x80) return 1;
  return unit < 0x800 ? 2 : 3;
}

export const isHighSurrogate = (unit: number): boolean => (unit & 0xfc00) === 0xd800;
const isLowSurrogate = (unit: number): boolean => (unit & 0xfc00) === 0xdc00;

/** Returns the length of some text in UTF-8, or a little more if it has pairs of surrogates. */
export function utf8Length(text: string): number {
  let length = 0;
  for (let i = 0; i < text.length; i++) length += sizeOf(text.charCodeAt(i));
  return length;
}

/** Serves most chunks, as a fresh array takes longer than a row does. */
const spareOffsets = new Int32Array(1 << 15);

/** Returns where each UTF-16 unit of text starts in UTF-8, or -1 for the second of a pair. They are valid until the next call. */
export function byteOffsets(text: string): Int32Array {
  const offsets = text.length < spareOffsets.length ? spareOffsets : new Int32Array(text.length + 1);
  let at = 0;
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    offsets[i] = at;
    at += sizeOf(unit);
    if (isHighSurrogate(unit) && isLowSurrogate(text.charCodeAt(i + 1))) {
      // The pair takes four bytes, of which three have been counted.
      i++;
      offsets[i] = -1;
      at++;
    }
  }
  offsets[text.length] = at;
  return offsets;
}
