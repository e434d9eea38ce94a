import { note } from './output';

export interface Meter {
  show(text: string): void;
  /** Clears the line, so that something else can be printed. */
  end(): void;
}

const PROGRESS_EVERY_MS = process.stderr.isTTY ? 100 : 5_000;

/** Shows how far long work has come: in place on a terminal, and elsewhere now and then. `ifInterrupted` is said at Ctrl-C. */
export async function withProgress<Result>(
  work: (meter: Meter) => Promise<Result>,
  ifInterrupted?: string,
): Promise<Result> {
  let shownAtMs = Date.now();
  let isShown = false;
  const clear = process.stderr.isTTY ? '\r\x1b[K' : '';
  const meter: Meter = {
    show(text) {
      if (Date.now() - shownAtMs < PROGRESS_EVERY_MS) return;
      shownAtMs = Date.now();
      isShown = true;
      process.stderr.write(clear ? clear + text : `${text}\n`);
    },
    end() {
      if (isShown) process.stderr.write(clear);
      isShown = false;
    },
  };
  if (ifInterrupted) {
    process.once('SIGINT', () => {
      meter.end();
      note(`Interrupted. ${ifInterrupted}`);
      process.exit(130);
    });
  }
  return work(meter).finally(meter.end);
}
