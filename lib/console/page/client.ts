import { QueryClient, type UseQueryResult, useQuery } from '@tanstack/preact-query';
import type { Route, reads, writes } from '../api';
import { link } from './links';
import { headersWith } from './token';

type Reads = typeof reads;
type Writes = typeof writes;
type InputOf<R> = R extends Route<infer Input, unknown> ? Input : never;
type OutputOf<R> = R extends Route<never, infer Output> ? Output : never;

export type Read<Name extends keyof Reads> = OutputOf<Reads[Name]>;
export type ReadInput<Name extends keyof Reads> = InputOf<Reads[Name]>;
export type WriteInput<Name extends keyof Writes> = InputOf<Writes[Name]>;

export class LockedError extends Error {}
/** The console, or the local inbox behind it. The app says so once, for all views. */
export class StoppedError extends Error {}

/** Every read of a deployed inbox is billed. Nothing is read while the tab is hidden. */
const INTERVALS_MS = {
  local: { live: 1_500, slow: 3_000 },
  deployed: { live: 10_000, slow: 60_000 },
};
/** A slow read went through many items, so it waits this many times as long as it took. */
const REST_FACTORS = { local: 5, deployed: 30 };

export const queryClient = new QueryClient({
  // Loopback answers even when the browser thinks it is offline.
  defaultOptions: {
    queries: { retry: false, staleTime: 1_000, networkMode: 'always', refetchOnWindowFocus: false },
    mutations: { networkMode: 'always' },
  },
});

const durationsMs = new WeakMap<object, number>();

export function useRead<Name extends keyof Reads>(
  name: Name,
  input: ReadInput<Name>,
  pace: 'live' | 'slow' | 'once' = 'once',
): UseQueryResult<Read<Name>> {
  const where = knownAbout()?.isLocal ? 'local' : 'deployed';
  return useQuery({
    queryKey: [name, input],
    async queryFn({ queryKey }) {
      const startMs = performance.now();
      const data = await call<Read<Name>>('GET', name, input);
      const query = queryClient.getQueryCache().find({ queryKey });
      if (query) durationsMs.set(query, performance.now() - startMs);
      return data;
    },
    staleTime: pace === 'slow' ? INTERVALS_MS[where].slow / 4 : 1_000,
    refetchOnWindowFocus: pace !== 'once',
    refetchInterval: (query) =>
      pace !== 'once' && Math.max(INTERVALS_MS[where][pace], (durationsMs.get(query) ?? 0) * REST_FACTORS[where]),
    // A longer page of the same list keeps the shorter one in view while it loads.
    placeholderData: (previous, query) => (isSameList(query?.queryKey[1], input) ? previous : undefined),
  });
}

/** What the console's own process knows, which costs nothing to ask for. */
export function useOwn<Name extends 'about' | 'progress'>(
  name: Name,
  input: ReadInput<Name>,
  refetchInterval: number,
): UseQueryResult<Read<Name>> {
  return useQuery({ queryKey: [name, input], queryFn: () => call<Read<Name>>('GET', name, input), refetchInterval });
}

/** Known before any view is drawn. */
export function knownAbout(): Read<'about'> | undefined {
  return queryClient.getQueryData(['about', {}]);
}

export function write<Name extends keyof Writes>(name: Name, input: WriteInput<Name>): Promise<OutputOf<Writes[Name]>> {
  return call('POST', name, input);
}

export function refresh(): Promise<void> {
  return queryClient.invalidateQueries();
}

/** Holding a list, or letting it go, gives it a `from` or takes that away. */
function isSameList(a: unknown, b: unknown): boolean {
  const [one, other] = [a, b] as ({ from?: string } | undefined)[];
  const from = one?.from && other?.from ? {} : { from: undefined };
  return JSON.stringify({ ...one, ...from, limit: 0 }) === JSON.stringify({ ...other, ...from, limit: 0 });
}

async function call<Output>(method: string, name: string, input: unknown): Promise<Output> {
  const stopped = (message: string): never => {
    if (name !== 'about') queryClient.invalidateQueries({ queryKey: ['about'] }, { cancelRefetch: false });
    throw new StoppedError(message);
  };
  const { status, body } = await fetch(link(`/api/${name}`, input as object), { method, headers: headersWith() })
    .then(async (response) => ({ status: response.status, body: await response.json() }))
    .catch(() => stopped('The console has stopped. Start it again, and open the link that it prints.'));
  if (status === 200) return body;
  if (status === 503) stopped(body.error);
  throw status === 401 ? new LockedError(body.error) : new Error(body.error);
}
