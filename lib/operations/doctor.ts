import { writesTable } from '../config/databases';
import { PROBE_SOURCE } from '../intake/probe-source';
import { describeError } from '../model/errors';
import { statusOf } from '../model/progress';
import type { InboundRequest } from '../providers/definition/http';
import { signRequest } from '../providers/tools/sign';
import { type AlarmReach, alarmProblem } from './alarms';
import { checkEndpoints } from './endpoint-checks';
import { type Inbox, urlOf } from './inbox';
import { post } from './send';
import { inboxStatus } from './status';

export interface Check {
  readonly name: string;
  readonly ok: boolean;
  /** What was seen and, on a failure, what to do. */
  readonly detail: string;
}

const MAX_HEARTBEAT_AGE_MS = 180_000;
const PROBE_SECRET_MS = 300_000;
const PAUSE_MS = 500;
/** Longer than ingest waits before it reads a secret again. */
const SECRET_WAIT_MS = 6_000;

/** Checks an inbox from outside, each result as soon as it is known. The probe reaches no destination. */
export async function* examine(inbox: Inbox, processingWaitMs: number): AsyncGenerator<Check> {
  const { secretsNotSet, lastSweepAt, alarms } = await inboxStatus(inbox);
  const commands = secretsNotSet.map((name) => inbox.runtime.hints.command(`secrets set ${name}`));
  yield check('secrets', commands.length === 0, 'all are set', `run: ${commands.join('; ')}`);

  if (alarms) yield checkAlarms(alarms);

  const ageMs = lastSweepAt === null ? Infinity : inbox.runtime.clock.now() - Date.parse(lastSweepAt);
  const fix = `${lastSweepAt ? `the last sweep was at ${lastSweepAt}` : 'no sweep has run'}; wait a minute after a first deploy, then read the reconciler's log`;
  yield check('heartbeat', ageMs < MAX_HEARTBEAT_AGE_MS, `swept ${Math.max(0, Math.round(ageMs / 1000))} s ago`, fix);

  if (Object.values(inbox.config.destinations).some(writesTable)) yield* await checkTables(inbox);
  yield* checkEndpoints(inbox);

  try {
    yield* probe(inbox, processingWaitMs);
  } catch (error) {
    yield { name: 'probe', ok: false, detail: describeError(error) };
  }
}

async function checkTables(inbox: Inbox): Promise<Check[]> {
  try {
    return (await inbox.checkTables()).map(({ destination, problem }) =>
      check(
        'database',
        problem === undefined,
        `the processor can write for ${destination}`,
        `${destination}: ${problem}`,
      ),
    );
  } catch (error) {
    return [{ name: 'database', ok: false, detail: describeError(error) }];
  }
}

function checkAlarms(alarms: AlarmReach): Check {
  const confirmed = alarms.reach === 'confirmed' ? alarms.confirmed : 0;
  return check(
    'alarms',
    confirmed > 0,
    `the topic has ${confirmed} confirmed subscription(s)`,
    alarmProblem(alarms) ?? '',
  );
}

async function* probe(inbox: Inbox, processingWaitMs: number): AsyncGenerator<Check> {
  const { store, runtime } = inbox;
  const { clock, hints } = runtime;
  const { name, provider } = PROBE_SOURCE;
  async function until<T>(waitMs: number, read: () => Promise<T>, isDone: (value: T) => boolean): Promise<T> {
    for (const giveUpAtMs = clock.now() + waitMs; ; await clock.sleep(PAUSE_MS)) {
      const value = await read();
      if (isDone(value) || clock.now() >= giveUpAtMs) return value;
    }
  }

  const [id, secret] = [runtime.token(), runtime.token() + runtime.token()];
  await store.control.setProbeSecret(secret, clock.now() + PROBE_SECRET_MS);
  // Spacing, line ends and characters that anything which rewrites bodies would change.
  const body = Buffer.from(`{ "id":"${id}",\r\n\t"sentAt": ${clock.now()}, "text": "é \\u00e9 😊 a&b=c+d <\\/>" }\n`);
  const request: InboundRequest = await signRequest(provider, {
    secret,
    url: urlOf(inbox, name),
    nowMs: clock.now(),
    body,
  });

  const first = await until(
    SECRET_WAIT_MS,
    () => post(inbox, name, request),
    ({ status }) => status !== 401,
  );
  const cause =
    first.status === 401
      ? "something in front of it changes bodies, or this machine's clock is wrong"
      : `see: ${hints.command('refusals')}`;
  yield check(
    'probe',
    first.status === 200,
    `${request.url} answered 200`,
    `${request.url} answered ${first.status}; ${cause}`,
  );
  const stored = await store.events.get(name, id);
  if (first.status !== 200) return;
  const isIntact = stored !== undefined && (await store.events.content(stored)).body.equals(body);
  yield check(
    'bytes',
    isIntact,
    'stored exactly as sent',
    stored ? 'the stored body differs from the one sent' : 'it was not stored; the URL leads somewhere else',
  );
  if (!stored) return;

  const forged = await post(inbox, name, { ...request, body: Buffer.concat([body, Buffer.from(' ')]) });
  yield check('forgery', forged.status === 401, 'a changed body got 401', `a changed body got ${forged.status}`);

  const second = await post(inbox, name, request);
  const isSame = second.status === 200 && (await store.events.get(name, id))?.putToken === stored.putToken;
  yield check(
    'dedup',
    isSame,
    'a second copy got 200 and was not stored',
    `a second copy got ${second.status}, or was stored anew`,
  );

  const isProcessed = async (): Promise<boolean> => {
    const event = await store.events.get(name, id);
    return event?.outcome !== undefined && statusOf(event) === 'done';
  };
  const fix = `not processed within ${processingWaitMs / 1000} s; look for a backlog with "${hints.command('status')}", then read the processor's log`;
  yield check('processing', await until(processingWaitMs, isProcessed, Boolean), 'the processor finished it', fix);
}

function check(name: string, ok: boolean, passed: string, failed: string): Check {
  return { name, ok, detail: ok ? passed : failed };
}
