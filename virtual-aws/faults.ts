import type { Random } from './random';

/** What can befall one call to AWS, the SDK's own retries included. */
export const CALL_FAULTS = [
  'crash before the call',
  'crash after the call',
  // The call applies, and the SDK sends it again.
  'reply lost',
  // The call applies, and the caller gets an error.
  'every reply lost',
  // The SDK's second try succeeds, and its first applies seconds later.
  'late copy',
  // The caller gets an error, and the call applies seconds later.
  'late call',
  'slow call',
  'throttled',
  'transaction conflict',
] as const;

/** The caller of such a call learns what it would have learnt anyway. */
export const HARMLESS_FAULTS: readonly CallFault[] = ['slow call', 'reply lost'];

export const FAULTS = [
  ...CALL_FAULTS,
  'unprocessed keys',
  'index lags',
  'TTL deletion late',
  'message doubled',
  'message delayed',
  'message lost',
  'message not deleted',
  'Secrets Manager outage',
  'provider API error',
  'database cut before a statement',
  'database cut after a statement',
  'database deadlock',
  'webhook doubled',
  'webhook delayed',
  'webhook dropped',
  // A duplicate or a command arrives for an event just as it is being written.
  'bad timing',
  'handler throws',
  'handler hangs',
  'handler asks to wait',
  'handler kills its process',
  'handler always fails',
  'route refuses',
  'route hangs',
] as const;

export type CallFault = (typeof CALL_FAULTS)[number];
export type Fault = (typeof FAULTS)[number];
export type Rates = Partial<Record<Fault, number>>;

/** Each seed has about half of the faults, at rates of its own: a run with all of them gets little done. */
export function drawRates(random: Random): Rates {
  const highest = (fault: Fault): number => {
    if (fault.startsWith('crash')) return 0.03;
    if (/^(handler|database)/.test(fault) || fault === 'bad timing') return 0.15;
    return CALL_FAULTS.includes(fault as CallFault) ? 0.08 : 0.4;
  };
  return Object.fromEntries(FAULTS.map((fault) => [fault, random.chance(0.5) ? random.next() * highest(fault) : 0]));
}
