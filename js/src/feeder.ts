import type { Instance } from "./instance.js";
import * as wire from "./wire.js";

/** How much text the core is given at once, unless a record is longer. */
const PIECE_BYTES = 64 << 10;

/**
 * Gives a session a file that arrives in pieces, which may end anywhere. What the core has not
 * used is kept here and not in the inbox, so the instance is free for other work between feeds.
 */
export class TextFeeder {
  /** How many bytes the core has used so far, which are whole records. */
  used = 0;
  private pending = new Uint8Array(2 * PIECE_BYTES);
  private length = 0;
  /** The length at which it is worth trying again. It doubles for a long record, to keep the time linear. */
  private awaited = 0;

  constructor(
    private readonly instance: Instance,
    private readonly session: number,
  ) {}

  /** Takes the next piece, and yields the flags of each feed, whose result is then the instance's last. */
  *push(piece: Uint8Array): Generator<number> {
    for (let at = 0; at < piece.length; at += PIECE_BYTES) {
      const part = piece.subarray(at, at + PIECE_BYTES);
      if (this.length + part.length > this.pending.length) {
        const larger = new Uint8Array(2 * this.pending.length);
        larger.set(this.pending);
        this.pending = larger;
      }
      this.pending.set(part, this.length);
      this.length += part.length;
      if (this.length >= this.awaited) yield* this.drain(0);
    }
  }

  /** Says that the file has ended, and yields as `push` does. */
  end(): Generator<number> {
    return this.drain(wire.END);
  }

  private *drain(step: number): Generator<number> {
    const { instance } = this;
    for (let start = 0; ; ) {
      const text = this.pending.subarray(start, this.length);
      instance.reserve(text.length + wire.TEXT_SLACK);
      instance.bytes.set(text, instance.inboxAt);
      const flags = instance.feedText(this.session, step, 0, text.length);
      const used = instance.word(wire.RESULT_USED);
      start += used;
      this.used += used;
      yield flags;
      if (step === wire.END ? flags & wire.DONE : used === 0 || start === this.length) {
        this.pending.copyWithin(0, start, this.length);
        this.length -= start;
        this.awaited = this.length > PIECE_BYTES ? 2 * this.length : 0;
        return;
      }
    }
  }
}
