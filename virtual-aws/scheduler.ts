import { setImmediate } from 'node:timers/promises';

export const SECOND = 1_000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const START_MS = Date.UTC(2030, 0, 1);

interface Task {
  readonly atMs: number;
  run: (() => unknown) | undefined;
}

/** Virtual time. One task runs at a time, and all that it wakes comes to rest before the next. */
export class Scheduler {
  nowMs = START_MS;
  /** The first error of any task or actor, which ends the run. */
  failure: unknown;
  /** Latest first. */
  private readonly tasks: Task[] = [];

  /** Returns a function that cancels. The scheduler waits for `run`, so it must not wait for virtual time. */
  after(delayMs: number, run: () => unknown): () => void {
    const task: Task = { atMs: this.nowMs + Math.max(0, Math.ceil(delayMs)), run };
    let [low, high] = [0, this.tasks.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.tasks[middle] as Task).atMs > task.atMs) low = middle + 1;
      else high = middle;
    }
    this.tasks.splice(low, 0, task);
    return () => {
      task.run = undefined;
    };
  }

  /** Starts an actor, which may wait for virtual time. */
  spawn(delayMs: number, actor: () => Promise<unknown>): void {
    this.after(delayMs, () => void actor().catch((error) => this.fail(error)));
  }

  sleep(delayMs: number): Promise<void> {
    return new Promise((resolve) => this.after(delayMs, resolve));
  }

  fail(error: unknown): void {
    this.failure ??= error;
  }

  /** Runs a story from its beginning to its end. */
  async play(story: () => Promise<void>): Promise<void> {
    let isOver = false;
    this.spawn(0, async () => {
      await story();
      isOver = true;
    });
    while (!isOver && this.failure === undefined) {
      const task = this.tasks.pop();
      if (!task) throw new Error('the story waits for something that will never happen');
      if (!task.run) continue;
      this.nowMs = task.atMs;
      try {
        await task.run();
      } catch (error) {
        this.fail(error);
      }
      await setImmediate();
    }
    if (this.failure !== undefined) throw this.failure;
  }
}
