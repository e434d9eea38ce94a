// Every description of objects: fetched one at a time, and listed for a backfill.
import { latestOf } from '../../lib/model/object';
import { planBackfill } from '../../lib/operations/backfill';
import { createRefetch } from '../../lib/process/refetch';
import { canRefetch } from '../../lib/providers/abilities';
import { apiOf, listedKinds } from '../../lib/providers/definition/inspect-api';
import { PRESETS } from '../../lib/providers/presets';
import { readEvents } from '../../lib/providers/read/read-events';
import { providerOf } from '../../lib/providers/resolve';
import { objectIdOf } from '../../lib/store/keys';
import { MINUTE, MOCKS, startProvider } from './providers';

const NAMES = Object.keys(MOCKS);
const PARTIAL = ['shopify', 'linear', 'gitlab'];
const text = JSON.stringify;

async function objectIdIn(name, { webhook }) {
  const [event] = await readEvents(providerOf(name), { ...webhook, body: Buffer.from(webhook.body) });
  return objectIdOf(event);
}

test('each provider whose events carry a state can refetch, and these can backfill', () => {
  const can = (name) => canRefetch(providerOf(name));
  expect(NAMES.filter(can)).toEqual(NAMES.filter((name) => PRESETS[name].object));
  const kinds = NAMES.map((name) => [name, listedKinds(apiOf(PRESETS[name])).length]).filter(([, count]) => count);
  expect(Object.fromEntries(kinds)).toEqual({
    ...{ stripe: 12, github: 2, paddle: 3, square: 2, chargebee: 4, shopify: 3, woocommerce: 4, linear: 3 },
  });
});

// Stripe and GitHub fetch by code, which has tests of its own.
describe.each(NAMES.filter((name) => Object.values(apiOf(PRESETS[name]).objects ?? {}).some(({ fetch }) => fetch)))(
  'refetch from %s',
  (name) => {
    let rig;
    beforeAll(async () => {
      rig = await startProvider(name, { refetch: 'always' });
    });
    afterAll(() => rig.stop());

    test('gives the present state of each kind, and the next webhook still takes effect', async () => {
      for (const kind of rig.api.kinds) {
        const old = rig.change({ kind, note: 'old' });
        rig.change({ id: old.id, note: 'present' });
        rig.advance(2_000);
        await rig.deliver(old);
        const [{ object }] = await rig.taken();
        // Square's orders are known by a summary.
        const isSummary = name === 'square' && kind === 'order';
        expect([kind, text(object.state)]).toEqual([
          kind,
          expect.stringContaining(isSummary ? '"version":2' : 'present'),
        ]);

        await rig.deliver(rig.change({ id: old.id, note: 'next' }));
        const [{ object: next }] = await rig.taken();
        expect([next.outcome, next.orderKey > object.orderKey]).toEqual(['current', true]);
      }
    });

    test('does not take an object that is not found for a deleted one', async () => {
      const change = rig.change();
      rig.api.remove(change.id);
      await rig.deliver(change);
      expect(await rig.taken()).toEqual([]);
      expect(text(rig.logs)).toContain('the object is kept');
      expect(latestOf(await rig.store.objects.get(name, await objectIdIn(name, change))).deleted).toBe(false);
    });

    test("finds an object's kind after its events have expired", async () => {
      for (const kind of rig.api.kinds) {
        const change = rig.change({ kind });
        await rig.deliver(change);
        const known = await rig.store.objects.read(name, await objectIdIn(name, change));
        const fetched = await createRefetch(rig.setup, rig.store)(rig.config.sources[name], known, undefined);
        expect([kind, fetched]).toEqual([kind, expect.objectContaining({ deleted: false })]);
      }
      await rig.taken();
    });

    if (PARTIAL.includes(name)) {
      test("leaves a webhook's state, which is fuller than the API's of that version", async () => {
        await rig.deliver(rig.change());
        const [{ payload, object }] = await rig.taken();
        expect(object.state).toEqual(payload.data ?? payload.object_attributes ?? payload);
      });
    }
  },
);

describe.each(NAMES.filter((name) => listedKinds(apiOf(PRESETS[name])).length > 0))('a backfill of %s', (name) => {
  const kinds = listedKinds(apiOf(PRESETS[name]));
  let rig;
  async function backfill(request = {}) {
    rig.advance(2_000);
    const result = await (await planBackfill(rig.inbox, { source: name, ...request })).apply();
    expect(result).toEqual({ status: 'complete', listed: expect.any(Number) });
    return rig.taken();
  }
  beforeAll(async () => {
    rig = await startProvider(name);
    rig.api.maxPageSize = 2;
    let processing = Promise.resolve();
    rig.hooks.onSleep = () => (processing = processing.then(() => rig.process()));
  });
  afterAll(() => rig.stop());

  test("brings each kind's objects over several pages, under the names that webhooks give them", async () => {
    const [[first]] = kinds;
    const changes = [first, first, ...kinds.map(([kind]) => kind)].map((kind) => rig.change({ kind, isSilent: true }));
    const events = await backfill();
    expect(events.map(objectIdOf).sort()).toEqual(
      (await Promise.all(changes.map((one) => objectIdIn(name, one)))).sort(),
    );
    for (const { type, madeUp, object } of events) {
      const isPartial = PARTIAL.includes(name) || object.kind === 'pull_request';
      expect([type, madeUp, object.outcome]).toEqual([
        'inbox.object.refreshed',
        isPartial ? 'partial' : 'whole',
        'current',
      ]);
    }

    await rig.deliver(rig.change({ id: changes[0].id, note: 'later' }));
    expect(text((await rig.taken())[0].object.state)).toContain('later');
  });

  test('with a time, brings only what is that new, and takes nothing from the state of a webhook', async () => {
    rig.advance(10 * MINUTE);
    const sinceMs = rig.now();
    const changes = kinds.map(([kind]) => rig.change({ kind }));
    await rig.deliver(...changes);
    const before = await rig.taken();
    const after = await backfill({ sinceMs });
    expect(after.map(objectIdOf).sort()).toEqual(before.map(objectIdOf).sort());
    for (const event of after) {
      const { state } = before.find((one) => objectIdOf(one) === objectIdOf(event)).object;
      // The state of Square's objects is their whole event.
      expect(event.object.state.data ?? event.object.state).toMatchObject(state.data ?? state);
    }
  });
});
