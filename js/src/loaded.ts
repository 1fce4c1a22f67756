// A pipeline's life in the module: it is loaded into the shared instance, and again into the next if that one is spent.

import { type Instance, type Method, sharedInstance } from "./instance.js";
import { Job } from "./job.js";
import type { Limits } from "./types.js";

/** How many combinations of options a pipeline keeps ready. */
const MOST_JOBS = 16;

/** A pipeline as it is loaded in one instance. */
export class Loaded {
  readonly handle: number;
  /** The jobs of calls with no options, which need no key to be found. */
  transform: Job | undefined;
  validate: Job | undefined;
  private readonly jobs = new Map<string, Job>();

  constructor(
    readonly instance: Instance,
    text: Uint8Array,
    limits: Limits | undefined,
  ) {
    this.handle = instance.load("load", { limits }, text).pipeline;
  }

  job(method: Method, args: object): Job {
    const key = method + JSON.stringify(args);
    let job = this.jobs.get(key);
    if (job === undefined) {
      if (this.jobs.size === MOST_JOBS) this.closeJobs();
      job = new Job(this.instance, method, { ...args, pipeline: this.handle });
      this.jobs.set(key, job);
    }
    return job;
  }

  private closeJobs(): void {
    for (const job of this.jobs.values()) job.close();
    this.jobs.clear();
    this.transform = undefined;
    this.validate = undefined;
  }

  close(): void {
    this.closeJobs();
    this.instance.release(this.handle);
  }
}

/** A pipeline's only hold on an instance. It lets go as soon as the instance is spent, so that an idle pipeline keeps none alive. */
export class Lease {
  loaded: Loaded | undefined;

  private readonly letGo = () => {
    this.loaded = undefined;
  };

  renew(module: WebAssembly.Module, text: Uint8Array, limits: Limits | undefined): Loaded {
    const loaded = new Loaded(sharedInstance(module), text, limits);
    loaded.instance.onSpent.add(this.letGo);
    this.loaded = loaded;
    return loaded;
  }

  end(): void {
    const { loaded } = this;
    this.loaded = undefined;
    loaded?.instance.onSpent.delete(this.letGo);
    loaded?.close();
  }
}
