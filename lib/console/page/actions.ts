import { useQuery } from '@tanstack/preact-query';
import { knownAbout, queryClient, type WriteInput } from './client';

export type Request = WriteInput<'preview'>;

/** A confirmed preview. The browser stores it until its end has been seen, since page and server may both stop first. */
export interface Begun {
  readonly id: string;
  readonly request: Request;
  readonly count: number;
  /** As last heard. */
  readonly done: number;
}

const REPLAY = {
  ...{ verb: 'Replay', going: 'Replaying', past: 'Replayed' },
  effect: 'These runs start again now, under the same idempotency key.',
};

export const WORDS: Record<Request['action'], typeof REPLAY> = {
  replay: REPLAY,
  redrive: { ...REPLAY, effect: 'Every dead run starts again now, under the same idempotency key.' },
  rerun: {
    ...{ verb: 'Rerun', going: 'Rerunning', past: 'Reran' },
    effect: 'The destination runs again under a new idempotency key, so its effect is repeated.',
  },
  discard: {
    ...{ verb: 'Discard', going: 'Discarding', past: 'Discarded' },
    effect: 'These runs are given up. Until retention ends, a replay of the event or of discarded events revives them.',
  },
};

const QUERY_KEY = ['begun'];

/** The ids of those that this tab has confirmed, and has yet to send. */
export const unsent = new Set<string>();

export function useBegun(): readonly Begun[] {
  return useQuery({ queryKey: QUERY_KEY, queryFn: stored, refetchOnWindowFocus: true }).data ?? [];
}

export function begin(id: string, request: Request, count: number): void {
  if (stored().some((one) => one.id === id)) return;
  unsent.add(id);
  store([...stored(), { id, request, count, done: 0 }]);
}

export function noteDone(id: string, done: number): void {
  store(stored().map((one) => (one.id === id ? { ...one, done } : one)));
}

export function forget(id: string): void {
  store(stored().filter((one) => one.id !== id));
}

function stored(): Begun[] {
  return JSON.parse(localStorage.getItem(storageKey()) ?? '[]');
}

function store(begun: readonly Begun[]): void {
  localStorage.setItem(storageKey(), JSON.stringify(begun));
  queryClient.setQueryData(QUERY_KEY, begun);
}

/** With `--port`, another inbox's console may have had this origin. */
function storageKey(): string {
  return `webhook-inbox-actions ${knownAbout()?.home}`;
}
