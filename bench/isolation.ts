import { randomBytes, randomUUID } from 'node:crypto';
import { format, printTable } from './support/report';
import { MINUTE, type Played, SECOND, type Start, VirtualInbox } from './support/virtual-inbox';

export interface IsolationFigures {
  readonly neighbourMedianS: number;
  readonly neighbourWorstS: number;
  readonly ownLaneWorstS: number;
  readonly rateUsed: number;
  readonly quietTenantWorstS: number;
  readonly failureWriteUnits: number;
}

type Row = readonly [string, string, number | string];

const HANGS: Played = { http: 'https://a.example.com/hook', on: ['a:*'] };
const B: Played = { on: ['b:*'] };
const OUTAGE_SECONDS = 15 * 60;
/** How fast a backlog comes in. */
const BURST_PER_SECOND = 100;

export async function isolation(): Promise<IsolationFigures> {
  const rows: Row[] = [];
  const neighbour = await besideHang(rows);
  await hangToTheEnd(rows);
  await twoInSideLane(rows);
  await afterRecovery(rows);
  const ownLaneWorstS = await besideOwnLane(rows);
  const rateUsed = await underRate(rows, 0);
  await underRate(rows, 3 * SECOND);
  await underConcurrency(rows);
  const quietTenantWorstS = await besideTenants(rows, 1);
  await besideTenants(rows, 30);
  printTable('Isolation, in virtual time', ['Case', 'Figure', 'Measured'], rows);
  const failureWriteUnits = await writeUnits();
  return { ...neighbour, ownLaneWorstS, rateUsed, quietTenantWorstS, failureWriteUnits };
}

function besideHang(rows: Row[]): Promise<Pick<IsolationFigures, 'neighbourMedianS' | 'neighbourWorstS'>> {
  return VirtualInbox.play({ A: HANGS, B }, async (inbox) => {
    const count = 2 * OUTAGE_SECONDS;
    await Promise.all([inbox.send('a', count, 2), inbox.send('b', OUTAGE_SECONDS, 1)]);
    await inbox.world.sleep(MINUTE);
    const waits = waitsOf(inbox.startsOf('B'), OUTAGE_SECONDS);
    const name = 'A hangs, at 2 events a second for 15 minutes';
    rows.push([name, "B's median wait, s", median(waits)], [name, "B's worst wait, s", Math.max(...waits)]);
    return { neighbourMedianS: median(waits), neighbourWorstS: Math.max(...waits) };
  });
}

/** A shorter outage, since its events must all be followed to their deaths. */
function hangToTheEnd(rows: Row[]): Promise<void> {
  const count = 120;
  return VirtualInbox.play({ A: HANGS }, async (inbox) => {
    await inbox.send('a', count, 2);
    await inbox.until(() => inbox.count('dead', 'A') === count);
    rows.push([
      'The same for one minute',
      "A's attempts for each death",
      (inbox.count('attempt-failed', 'A') + count) / count,
    ]);
  });
}

function twoInSideLane(rows: Row[]): Promise<void> {
  const timedOut = 300;
  const c: Played = { on: ['c:*'], takesMs: (nth) => (nth === timedOut ? MINUTE : 50) };
  return VirtualInbox.play({ A: HANGS, C: c }, async (inbox) => {
    // C falls silent after the event that hangs, so that its next ones are sure to meet the side lane.
    const sendC = async (): Promise<void> => {
      await inbox.send('c', timedOut + 1, 1);
      await inbox.until(() => inbox.count('sidelined', 'C') > 0);
      await inbox.send('c', 500, 1);
    };
    await Promise.all([inbox.send('a', 2 * OUTAGE_SECONDS, 2), sendC()]);
    const later = waitsOf(inbox.startsOf('C'), timedOut + 501).slice(timedOut + 1);
    rows.push(['A hangs for 15 minutes, and C times out once', "C's worst later wait, s", Math.max(...later)]);
  });
}

/** A's backlog is still in the side lane when it recovers, as a slow handler. */
function afterRecovery(rows: Row[]): Promise<void> {
  const a: Played = { on: ['a:*'], takesMs: (nth) => (nth < 60 ? MINUTE : 2 * SECOND) };
  return VirtualInbox.play({ A: a, B }, async (inbox) => {
    const sending = inbox.send('a', 600, 2);
    await inbox.until(() => inbox.count('recovered', 'A') > 0);
    await Promise.all([sending, inbox.send('b', 300, 1)]);
    await inbox.world.sleep(MINUTE);
    rows.push([
      'A recovers with its backlog, and takes 2 s',
      "B's worst wait, s",
      Math.max(...waitsOf(inbox.startsOf('B'), 300)),
    ]);
  });
}

/** B takes A's events too. */
async function besideOwnLane(rows: Row[]): Promise<number> {
  const b: Played = { on: ['a:*', 'b:*'] };
  const slow: Played = { on: ['a:*'], concurrency: 10, takesMs: 2 * SECOND };
  const worstWait = (name: string, a: Played, count: number, perSecond: number, isResumed = false): Promise<number> =>
    VirtualInbox.play({ A: a, B: b }, async (inbox) => {
      if (isResumed) await inbox.store.control.pause('A');
      const sendA = async (): Promise<void> => {
        await inbox.send('a', count, perSecond);
        if (isResumed) await inbox.store.control.resume('A');
      };
      // B goes on past the sweeps that follow A's last event.
      const seconds = count / perSecond + 130;
      await Promise.all([sendA(), inbox.send('b', seconds, 1)]);
      await inbox.world.sleep(10 * SECOND);
      const worstS = Math.max(...waitsOf(inbox.startsOf('B'), count + seconds));
      rows.push([name, "B's worst wait, s", worstS]);
      return worstS;
    });
  return Math.max(
    await worstWait('A has its own lane, and hangs', { ...HANGS, concurrency: 10 }, 2 * OUTAGE_SECONDS, 2),
    await worstWait('A has its own lane, and 10,000 come at 50 a second', slow, 10_000, 50),
    await worstWait('A has its own lane, and is resumed on 2,000', slow, 2_000, 50, true),
  );
}

function underRate(rows: Row[], latenessMs: number): Promise<number> {
  const count = 3_000;
  return VirtualInbox.play({ A: { on: ['a:*'], rateLimit: '5/s', takesMs: 300 } }, async (inbox) => {
    inbox.cloud.sqs.maxLatenessMs = latenessMs;
    await inbox.send('a', count, BURST_PER_SECOND);
    await inbox.until(() => inbox.count('succeeded', 'A') === count);
    const times = inbox.starts.map(({ atMs }) => atMs);
    const used = (count - 1) / 5 / ((Math.max(...times) - Math.min(...times)) / SECOND);
    const name = `5/s, with a backlog of 3,000${latenessMs ? `, and nudges up to ${latenessMs / SECOND} s late` : ''}`;
    rows.push(
      [name, 'most starts in a second; in a minute', `${mostWithin(times, SECOND)}; ${mostWithin(times, MINUTE)}`],
      [name, 'share of the rate used', used],
      [name, 'attempts for each event', inbox.starts.length / count],
      [name, 'write units for each event', inbox.writeUnits / count],
    );
    return used;
  });
}

function underConcurrency(rows: Row[]): Promise<void> {
  const count = 1_000;
  const a: Played = { on: ['a:*'], concurrency: 2, takesMs: (nth) => 100 + ((nth * 7919) % 1_900) };
  return VirtualInbox.play({ A: a }, async (inbox) => {
    await inbox.send('a', count, 10, (index) => ({ objectId: `pi_${index % 20}`, ageSeconds: count - index }));
    await inbox.until(() => inbox.count('succeeded', 'A') === count);
    const { starts } = inbox;
    const atOnce = starts.map(
      ({ atMs }) => starts.filter((one) => one.atMs <= atMs && atMs < Number(one.endedAtMs)).length,
    );
    const overtaken = starts.filter((start, index) =>
      starts.slice(0, index).some(({ objectId, sentAtMs }) => objectId === start.objectId && sentAtMs > start.sentAtMs),
    );
    const name = 'Concurrency 2, with 1,000 events of 20 objects';
    rows.push([name, 'most at once', Math.max(...atOnce)], [name, 'starts out of order', overtaken.length]);
  });
}

function besideTenants(rows: Row[], busyTenants: number): Promise<number> {
  const count = 3_000;
  const a: Played = { on: ['a:*'], rateLimit: '5/s', limitBy: '{tenant}', takesMs: 300 };
  return VirtualInbox.play({ A: a }, async (inbox) => {
    await Promise.all([
      inbox.send('a', count, BURST_PER_SECOND, (index) => ({ tenant: `acct_${index % busyTenants}` })),
      inbox.send('a', 300, 0.5, () => ({ tenant: 'acct_quiet' })),
    ]);
    await inbox.until(() => inbox.count('succeeded', 'A') === count + 300);
    const worstS = Math.max(
      ...waitsOf(
        inbox.starts.filter(({ tenant }) => tenant === 'acct_quiet'),
        300,
      ),
    );
    const who = busyTenants === 1 ? 'one has' : `${busyTenants} share`;
    rows.push([`5/s for each tenant; ${who} a backlog of 3,000`, "another's worst wait, s", worstS]);
    return worstS;
  });
}

async function writeUnits(): Promise<number> {
  const unitsOf = (settings: Partial<Played>, count: number, perSecond: number): Promise<number> =>
    VirtualInbox.play({ A: { on: ['a:*'], ...settings } as Played }, async (inbox) => {
      await inbox.send('a', count, perSecond);
      await inbox.until(() => inbox.count('succeeded', 'A') === count);
      return inbox.writeUnits / count;
    });
  const failing = (errorOf: (name: string) => string): Promise<number> => {
    const names = Array.from({ length: 20 }, (_, index) => `destination-${index}`);
    const played = names.map((name) => [name, { on: ['a:*'], fails: () => errorOf(name) }]);
    return VirtualInbox.play(Object.fromEntries(played), async (inbox) => {
      await inbox.send('a', 1, 1);
      await inbox.until(() => names.every((name) => inbox.count('dead', name) === 1));
      await inbox.world.sleep(5 * MINUTE);
      return inbox.writeUnits;
    });
  };
  const [unhurried, first] = [await unitsOf({ rateLimit: '5/s' }, 50, 1), await unitsOf({ rateLimit: '6/m' }, 1, 1)];
  // The second event comes straight after the first, and waits for its slot in the queue.
  const postponed = 2 * (await unitsOf({ rateLimit: '6/m' }, 2, 1)) - first;
  // At this rate, a sweep also looks at it once.
  const swept = 2 * (await unitsOf({ rateLimit: '1/150s' }, 2, 1)) - first;
  const failures = await failing(errorPage);
  printTable(
    'Write units for a 2 KB event',
    ['Case', 'Write units'],
    [
      ['In the main lane', await unitsOf({}, 50, 1)],
      ['In its own lane', await unitsOf({ concurrency: 2 }, 50, 1)],
      ['With a rate that is not reached', unhurried],
      ['With a rate, postponed once', postponed],
      ['More for each sweep that finds it still waiting', swept - postponed],
      ['20 destinations that each fail five times, with 500 characters of an error page', failures],
      ['The same, with 500 random characters', format(await failing(() => randomBytes(375).toString('base64')))],
    ],
  );
  return failures;
}

/** As long as a stored error gets, with ids that differ in each attempt. */
function errorPage(name: string): string {
  const ids = `request ${randomUUID()}, trace ${randomBytes(8).toString('hex')}`;
  return `POST https://${name}.example.com/v2/orders answered 503 (${ids}): <html><head><title>Service Unavailable</title></head><body><h1>Service Unavailable</h1><p>The server cannot take the request just now, because of maintenance or a lack of capacity. No healthy upstream was found in the pool ${name}-production after three tries. Try again later, and if this goes on, give the ids above to the team that runs this service.</p></body></html>`.padEnd(
    500,
    '.',
  );
}

/** In seconds, from the request to the first attempt. It throws if any of the events never started. */
function waitsOf(starts: readonly Start[], expected: number): number[] {
  const first = starts.filter(({ attempt }) => attempt === 1);
  if (first.length !== expected) throw new Error(`${first.length} of ${expected} events started`);
  return first.map(({ atMs, sentAtMs }) => (atMs - sentAtMs) / SECOND);
}

function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] as number;
}

/** Both ends of the window count. */
function mostWithin(times: readonly number[], windowMs: number): number {
  return Math.max(...times.map((fromMs) => times.filter((atMs) => atMs >= fromMs && atMs <= fromMs + windowMs).length));
}
