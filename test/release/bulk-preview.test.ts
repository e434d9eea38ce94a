// Whatever the filter, and whatever happens after the preview, an action changes the runs that it counted and no others.
import fc from 'fast-check';
import { scheduleOf } from '../../lib/model/schedule';
import { planDiscard } from '../../lib/operations/discard';
import { pause, resume } from '../../lib/operations/pause';
import { planRedrive, planReplay } from '../../lib/operations/replay';
import { inboxStatus } from '../../lib/operations/status';
import { DAY, invoice, startBilling } from '../support/billing';

const IDS = ['e-0', 'e-1', 'e-2', 'e-3'];
const CONFIGURED = ['app', 'ledger', 'search'];
const ERRORS = ['HTTP 500', 'HTTP 500 database is locked', 'no row 17', 'no row 18'];
const UNSETTLED = ['pending', 'retrying', 'dead'];
const EVENT_STATUS = { succeeded: 'done', skipped: 'done' };

const sometimes = (...values) => fc.option(fc.constantFrom(...values), { nil: undefined, freq: 2 });
const rarely = (...values) => fc.constantFrom(...values, ...Array(2 * values.length).fill(undefined));
const run = fc.record({
  status: fc.constantFrom(...UNSETTLED, 'dead', 'discarded', 'succeeded', 'skipped'),
  error: fc.constantFrom(...ERRORS),
});
const runs = fc.record(Object.fromEntries([...CONFIGURED, 'gone'].map((name) => [name, run])), { requiredKeys: [] });
const scenario = fc.record({
  events: fc.array(runs, { minLength: IDS.length, maxLength: IDS.length }),
  paused: sometimes(...CONFIGURED),
  action: fc.constantFrom('replay', 'replay', 'discard', 'discard', 'redrive'),
  filter: fc.record({
    destination: rarely(...CONFIGURED),
    status: sometimes(...UNSETTLED, 'discarded', 'done'),
    error: rarely('HTTP 500', 'locked', 'row *7'),
    id: rarely(IDS[0]),
  }),
  groupIndex: rarely(0, 1, 2),
  /** A run that comes to match after the preview. */
  latecomer: fc.record({ id: fc.constantFrom(...IDS), name: fc.constantFrom(...CONFIGURED), run }),
});

/** What the manual says that an action takes, worked out without the product's filters. */
function isTaken(action, { destination, status, error, id, group }, paused, eventId, name, given) {
  if ((destination && destination !== name) || (id && id !== eventId)) return false;
  if (!given) return action === 'replay' && name === destination && !status && !error && !group;
  const fault = (text) => text?.replace(/row .*/, 'row');
  const matches =
    (!status || status === (EVENT_STATUS[given.status] ?? given.status)) &&
    (!error || new RegExp(error.replace('*', '.*')).test(given.error)) &&
    (!group ||
      (group.destination === name &&
        group.status === given.status &&
        (given.status === 'pending' || fault(group.error) === fault(given.error))));
  if (!matches) return false;
  if (action === 'discard') return UNSETTLED.includes(given.status);
  if (name === 'gone' || given.status === 'succeeded' || (given.status === 'pending' && name === paused)) return false;
  return given.status !== 'discarded' || status === 'discarded' || id !== undefined;
}

test('a bulk action changes exactly the runs that its preview counted', async () => {
  const rig = await startBilling(Object.fromEntries(CONFIGURED.map((name) => [name, {}])));
  for (const id of IDS) await rig.deliver(invoice(id));
  await rig.drain();
  // No processor runs from here on, and the DLQ is empty, so it need not be waited for.
  rig.intercept((call, next) => (call.name === 'ReceiveMessage' ? Promise.resolve({}) : next()));

  const stored = (id) => rig.store.events.get('billing', id);
  async function write(id, given) {
    const toRun = ({ status, error }) => ({ status, attempts: 1, nextAtMs: 1, history: [{ atMs: 1, error }] });
    const next = Object.fromEntries(Object.entries(given).map(([name, one]) => [name, toRun(one)]));
    const schedule = scheduleOf(next, { nowMs: rig.now(), retentionMs: DAY });
    await rig.store.progress.save(await stored(id), { progress: { runs: next, outcome: 'current' }, schedule });
  }
  const totals = { changed: 0, spared: 0, latecomers: 0 };

  const holds = fc.asyncProperty(scenario, async ({ events, paused, action, filter: drawn, groupIndex, latecomer }) => {
    for (const name of CONFIGURED) await (name === paused ? pause : resume)(rig.inbox, name);
    for (const [index, id] of IDS.entries()) await write(id, events[index]);
    const group = groupIndex === undefined ? undefined : (await inboxStatus(rig.inbox)).groups[groupIndex];
    const filter = action === 'redrive' ? { status: 'dead' } : group ? { group } : drawn;
    const planner = { replay: planReplay, discard: planDiscard, redrive: planRedrive }[action];
    // The destination that is gone may have committed a failed attempt's writes.
    const options = { repeatWrites: filter.destination !== undefined };
    const plan = await planner(rig.inbox, { ...filter, group: filter.group?.id }, options);

    const takes = (id, name, given) => isTaken(action, filter, paused, id, name, given);
    const expected = IDS.flatMap((id, index) =>
      [...CONFIGURED, 'gone'].filter((name) => takes(id, name, events[index][name])).map((name) => ({ id, name })),
    );
    const counts = {};
    for (const { name } of expected) counts[name] = (counts[name] ?? 0) + 1;
    expect(plan.destinations).toEqual(counts);
    expect(plan.count).toBe(new Set(expected.map(({ id }) => id)).size);
    if (group && action === 'discard') expect(expected).toHaveLength(group.count);

    if (!expected.some(({ id, name }) => id === latecomer.id && name === latecomer.name)) {
      await write(latecomer.id, { ...events[IDS.indexOf(latecomer.id)], [latecomer.name]: latecomer.run });
      if (takes(latecomer.id, latecomer.name, latecomer.run)) totals.latecomers++;
    }
    const before = await Promise.all(IDS.map(stored));
    expect((await plan.apply()).changed).toBe(plan.count);

    for (const { id, runs: earlier, token } of before) {
      const now = await stored(id);
      const counted = expected.filter((one) => one.id === id).map(({ name }) => name);
      if (counted.length === 0) expect(now.token).toBe(token);
      for (const name of new Set([...Object.keys(earlier), ...Object.keys(now.runs), ...counted])) {
        if (counted.includes(name)) expect(now.runs[name].status).toBe(action === 'discard' ? 'discarded' : 'pending');
        else expect(now.runs[name]).toEqual(earlier[name]);
        totals[counted.includes(name) ? 'changed' : 'spared']++;
      }
    }
  });
  await fc.assert(holds, { seed: 20_270_131, numRuns: 120 });
  expect(Math.min(...Object.values(totals))).toBeGreaterThan(5);
}, 120_000);
