// One worker keeps the sample and answers each edit. Others are started for whole files, and cancelled by ending them.
import { signal } from "@preact/signals";
import { proxy, wrap } from "comlink";
import type { Outcome, Progress, Scope } from "./model.js";
import type { Jobs } from "./worker/main.js";

type Answer<Name extends keyof Jobs> = Outcome<Awaited<ReturnType<Jobs[Name]>>> | undefined;
type Arguments<Name extends keyof Jobs> = Parameters<Jobs[Name]> extends [Scope, ...infer Rest] ? Rest : never;
type Caller = (name: keyof Jobs, scope: Scope, args: unknown[], progress?: Progress) => Promise<unknown>;

function start(): { worker: Worker; call: Caller } {
  const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  return { worker, call: wrap<Caller>(worker) };
}

export interface Task {
  stage: string;
  rows: number;
  cancel(): void;
}

/** The work on whole files that is under way. */
export const tasks = signal<Task[]>([]);

/** Has a job done on the sample of a file, or on all of it. The answer is undefined if the job was stopped or cancelled. */
export function ask<Name extends keyof Jobs>(stop: AbortSignal | undefined, name: Name, scope: Scope, ...args: Arguments<Name>) {
  const worker = name === "glance" ? glancer : resident;
  return (scope === "sample" ? worker.ask(stop, name, args) : runTask(stop, name, args)) as Promise<Answer<Name>>;
}

/** A worker that stays. Jobs wait their turn here and not in it, so that those which quick typing has made useless are never started. */
class Resident {
  private call: Caller | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  ask(stop: AbortSignal | undefined, name: keyof Jobs, args: unknown[]): Promise<unknown> {
    this.call ??= start().call;
    const { call } = this;
    this.queue = this.queue.then(() => (stop?.aborted ? undefined : call(name, "sample", args)));
    return this.queue;
  }
}

const resident = new Resident();
/** A glance must not wait for the analysis that it stands in for. */
const glancer = new Resident();

function runTask(stop: AbortSignal | undefined, name: keyof Jobs, args: unknown[]): Promise<unknown> {
  const { worker, call } = start();
  return new Promise((resolve) => {
    const finish = (answer?: unknown) => {
      worker.terminate();
      tasks.value = tasks.peek().filter((task) => task.cancel !== cancel);
      resolve(answer);
    };
    const cancel = () => finish();
    const progress: Progress = (stage, rows) => {
      tasks.value = tasks.peek().map((task) => (task.cancel === cancel ? { ...task, stage, rows } : task));
    };
    tasks.value = [...tasks.peek(), { stage: "Starting", rows: 0, cancel }];
    stop?.addEventListener("abort", () => queueMicrotask(cancel));
    worker.onerror = ({ message }) => finish({ problem: { code: "internal", message: message ?? "a worker could not start" } });
    call(name, "all", args, proxy(progress)).then(finish);
  });
}
