import { computed, effect, type ReadonlySignal, signal, untracked } from "@preact/signals";
import type { Outcome } from "./model.js";

const isSame = (a: readonly unknown[] | undefined, b: readonly unknown[] | undefined) =>
  a !== undefined && b !== undefined && a.every((part, at) => part === b[at]);

interface Recipe<Key, T> {
  /** The parts of the work that the result is computed from, or undefined if there is nothing to compute. */
  from(): Key | undefined;
  /** It gives undefined if it was cancelled. */
  compute(stop: AbortSignal, key: Key): Promise<Outcome<T> | undefined>;
  /** Whether to compute it unasked. By default it is. */
  when?(): boolean;
  /** How long its key must stay the same before it is computed unasked. */
  delayMs?(): number;
}

/** Something computed from the work. It remembers what from, so it can never be shown for another version. */
export class Result<const Key extends readonly unknown[], T> {
  /** The last that was computed, which may be of an earlier version. */
  readonly last = signal<{ key: Key; outcome: Outcome<T> } | undefined>(undefined);
  /** The outcome for the present version, once there is one. */
  readonly outcome: ReadonlySignal<Outcome<T> | undefined>;

  private readonly key: ReadonlySignal<Key | undefined>;
  private running: { key: Key; controller: AbortController; done: Promise<void> } | undefined;

  constructor(private readonly recipe: Recipe<Key, T>) {
    let known: Key | undefined;
    this.key = computed(() => {
      const key = recipe.from();
      known = isSame(key, known) ? known : key;
      return known;
    });
    this.outcome = computed(() => (isSame(this.last.value?.key, this.key.value) ? this.last.value?.outcome : undefined));
    const isWanted = computed(() => recipe.when?.() ?? true);
    effect(() => {
      if (this.running?.key !== this.key.value) this.running?.controller.abort();
      if (this.key.value === undefined || !isWanted.value) return;
      const delayMs = recipe.delayMs?.() ?? 0;
      if (delayMs === 0) return untracked(() => void this.request());
      const timer = setTimeout(() => this.request(), delayMs);
      return () => clearTimeout(timer);
    });
  }

  get value(): T | undefined {
    return this.outcome.value?.value;
  }

  /** Computes it now if need be. It gives undefined if the user cancels it, or changes what it is computed from. */
  async request(): Promise<Outcome<T> | undefined> {
    const key = this.key.peek();
    if (key === undefined || this.outcome.peek()) return this.outcome.peek();
    if (this.running?.key !== key || this.running.controller.signal.aborted) {
      const controller = new AbortController();
      // The work starts outside any effect, since it may change signals of its own.
      const done = Promise.resolve().then(() => this.run(key, controller));
      this.running = { key, controller, done };
    }
    await this.running.done;
    return this.key.peek() === key ? this.outcome.peek() : undefined;
  }

  private async run(key: Key, controller: AbortController): Promise<void> {
    const outcome = controller.signal.aborted ? undefined : await this.recipe.compute(controller.signal, key);
    if (this.running?.controller === controller) this.running = undefined;
    // A late answer is still the latest, unless one for the present version has overtaken it.
    if (outcome && !this.outcome.peek()) this.last.value = { key, outcome };
  }
}
