import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import type { Aws } from './aws';
import type { Reader } from './hints';
import { hintsFor } from './hints';
import { cloudWatchLog } from './log';
import type { Clock, Lifetimes, Runtime } from './runtime';

const systemClock: Clock = {
  now: () => Date.now(),
  sleep: (ms, signal) => setTimeout(ms, undefined, { signal }),
};

const deployedLifetimes: Lifetimes = {
  secretCacheMs: 60_000,
  secretRecheckMs: 2_000,
  pauseCacheMs: 10_000,
  resendAfterMs: 60_000,
};

/** The runtime of a deployed inbox. Local mode and tests replace parts of it. */
export function systemRuntime(inbox: string, aws: Aws, reader: Reader): Runtime {
  return {
    aws,
    clock: systemClock,
    random: Math.random,
    token: randomToken,
    fetch: (input, init) => fetch(input, init),
    // Lambda's JSON log format would wrap console.log's line, and the metrics in it would be lost.
    log: cloudWatchLog(inbox, systemClock.now, (line) => void process.stdout.write(line)),
    lifetimes: deployedLifetimes,
    hints: hintsFor(reader),
    endProcess: () => process.exit(1),
  };
}

/** 90 random bits in 16 characters. Unlike `randomBytes`, `randomUUID` draws from a pool. */
function randomToken(): string {
  return Buffer.from(randomUUID().replaceAll('-', ''), 'hex').toString('base64url', 0, 12);
}
