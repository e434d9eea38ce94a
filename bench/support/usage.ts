import type { InboxConfigInput } from '../../lib/config';
import { CONFIG } from './configs';
import type { FunctionProcess } from './function-process';
import { type Handled, type Lab, withFunctions } from './lab';
import type { Usage } from './meter';
import { type EventOptions, gatewayEvent, stripeEvent } from './requests';
import { sum } from './units';

export interface Pipeline {
  readonly ingest: string;
  readonly processor: string;
}

export interface EventUsage extends Usage, Handled {
  readonly bodyBytes: number;
  readonly logBytes: number;
  /** Of all functions together. */
  readonly cpuMs: number;
}

export interface ReplyUsage {
  readonly fresh: Usage;
  readonly duplicate: Usage;
  readonly forged: Usage;
}

export const EVENTS = 20;
const BODY_BYTES = 2_000;
const FORGERIES_TO_WARM_UP = 500;

/** The mean use of a warm ingest function, from a request to its reply. */
export async function usageBeforeReply(lab: Lab, bundle: string): Promise<ReplyUsage> {
  const site = await lab.newSite();
  return withFunctions([site.deployed(bundle, lab.meter.endpoints)], async ([ingest]) => {
    await ingest.request(gatewayEvent());
    const bodies = Array.from({ length: EVENTS }, () => stripeEvent());
    const sendAll = async (expectedStatus: number, secret?: string): Promise<Usage> => {
      const usage = await lab.meter.measure(async () => {
        for (const body of bodies) await ingest.request(gatewayEvent(body, { secret }), { expectedStatus });
      });
      return perEvent(usage);
    };
    return { fresh: await sendAll(200), duplicate: await sendAll(200), forged: await sendAll(401, 'whsec_guess') };
  });
}

/** The mean use of warm functions from a request to done. Each event is the first of its object, unless `isUpdate`. */
export async function usageToDone(
  lab: Lab,
  pipeline: Pipeline,
  { config = CONFIG, bytes, isUpdate }: { config?: InboxConfigInput; bytes?: number; isUpdate?: boolean } = {},
): Promise<EventUsage> {
  const site = await lab.newSite(config);
  const { endpoints } = lab.meter;
  const functions = [site.deployed(pipeline.ingest, endpoints), site.deployed(pipeline.processor, endpoints)] as const;
  return withFunctions(functions, async ([ingest, processor]) => {
    const { id: objectId, customer } = await run({ ageSeconds: EVENTS + 1 }, () => undefined);
    const usage = await measurePerEvent(lab, [ingest, processor], async (count) => {
      for (let left = EVENTS; left > 0; left--)
        await run({ ...(isUpdate && { objectId, customer }), ageSeconds: left }, count);
    });
    assertHandled(processor, EVENTS + 1);
    return { ...usage, bodyBytes: bytes ?? BODY_BYTES };

    async function run(options: EventOptions, count: Count): Promise<{ id: string; customer: string }> {
      const body = stripeEvent({ ...options, bytes });
      await ingest.request(gatewayEvent(body));
      count(await site.processAll(processor));
      return JSON.parse(body).data.object;
    }
  });
}

/** The mean use of a request with a wrong signature, in a flood of them. */
export async function usageOfForgery(lab: Lab): Promise<EventUsage> {
  const site = await lab.newSite();
  return withFunctions([site.deployed(lab.ours(CONFIG).bundles.ingest, lab.meter.endpoints)], async ([ingest]) => {
    const forge = async (count: number): Promise<void> => {
      for (let left = count; left > 0; left--)
        await ingest.request(gatewayEvent(undefined, { secret: 'whsec_guess' }), { expectedStatus: 401 });
    };
    await forge(FORGERIES_TO_WARM_UP);
    return measurePerEvent(lab, [ingest], () => forge(EVENTS));
  });
}

type Count = (handled: Handled) => void;

/** What `work` uses, divided among `EVENTS` events. */
export async function measurePerEvent(
  lab: Lab,
  functions: readonly FunctionProcess[],
  work: (count: Count) => Promise<void>,
): Promise<EventUsage> {
  const used = () => ({
    logBytes: sum(functions.map(({ log }) => Buffer.byteLength(log))),
    cpuMs: sum(functions.map(({ cpuMs }) => cpuMs)),
  });
  const before = used();
  const handled: Handled[] = [];
  const usage = await lab.meter.measure(() => work((more) => handled.push(more)));
  const totals = {
    ...usage,
    receives: sum(handled.map(({ receives }) => receives)),
    deletes: sum(handled.map(({ deletes }) => deletes)),
    logBytes: used().logBytes - before.logBytes,
    cpuMs: used().cpuMs - before.cpuMs,
  };
  return { ...perEvent(totals), bodyBytes: BODY_BYTES };
}

/** So that no figure is ever that of a failure. */
export function assertHandled({ log }: FunctionProcess, count: number): void {
  const handled = log.match(/"message":"(succeeded|Applied)"/g)?.length;
  if (handled !== count) throw new Error(`${handled} events were handled, and not ${count}:\n${log.slice(-2_000)}`);
}

function perEvent<Totals extends object>(totals: Totals): Totals {
  return Object.fromEntries(Object.entries(totals).map(([name, total]) => [name, total / EVENTS])) as Totals;
}
