import { setTimeout } from 'node:timers/promises';
import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { saysUpdated } from '../../lib/model/line';
import { planDiscard } from '../../lib/operations/discard';
import { planReset } from '../../lib/operations/objects';
import { planRedrive, planReplay } from '../../lib/operations/replay';
import { inboxStatus } from '../../lib/operations/status';
import { HOUR, invoice, MINUTE, runIn, startBilling } from '../support/billing';
import { startEndpoint } from '../support/endpoint';

const event = (version, fields = {}) =>
  invoice(`e${version}`, { type: 'invoice.updated', invoice_id: 'inv', version, ...fields });

/** `route.answer(payload)` gives the status, or the status with headers. `route.taken` has the ids that got 200. */
async function start(settings = {}, others = {}, options?) {
  const route = { answer: (_payload) => 200, taken: [], calls: [], overtaken: [] };
  const endpoint = await startEndpoint(async (response, { body, headers: got }) => {
    const payload = JSON.parse(body);
    const [status, headers] = [await route.answer(payload)].flat();
    route.calls.push(payload.event_id ?? payload.id);
    if (status === 200) route.taken.push(route.calls.at(-1));
    if (got['inbox-overtaken'] === 'true') route.overtaken.push(route.calls.at(-1));
    response.writeHead(status, headers).end();
  });
  const rig = await startBilling({ app: { http: endpoint.url, ...settings }, ...others }, options);
  await rig.setDestinationSecret('app', 'whsec_c2VjcmV0');
  const arrive = async (...payloads) => {
    for (const payload of payloads) {
      await rig.deliver(payload);
      await rig.process();
    }
  };
  return Object.assign(rig, { route, arrive, run: async (id) => (await rig.show(id)).destinations.app });
}

test.each([{}, { signAs: 'provider' }, { concurrency: 2 }])(
  'with %j, active and then canceled ends canceled although the first got a 503, and nothing waits for the retry',
  async (settings) => {
    const rig = await start(settings);
    rig.route.answer = () => (rig.route.calls.length === 0 ? 503 : 200);
    await rig.arrive(event(1, { status: 'active' }), event(2, { status: 'canceled' }));

    expect(rig.route.calls).toEqual(['e1', 'e1', 'e2']);
    await rig.after(3 * HOUR);
    expect(rig.route.taken).toEqual(['e1', 'e2']);
  },
);

test("one object's wait holds up no other object and no other destination, and shows", async () => {
  const rig = await start({}, { sync: {} });
  rig.route.answer = ({ event_id }) => (event_id === 'e1' ? 503 : 200);
  await rig.arrive(event(1), event(2), invoice('other'));

  expect(rig.route.taken).toEqual(['other']);
  expect(rig.ranIds()).toEqual(['e1', 'e2', 'other']);
  expect(await rig.run('e2')).toMatchObject({ status: 'pending', attemptCount: 0, waitsFor: 'e1' });
  expect((await inboxStatus(rig.inbox)).groups).toContainEqual(
    expect.objectContaining({ status: 'pending', error: 'waits for an earlier event of its object', count: 1 }),
  );
  expect((await planReplay(rig.inbox, { id: 'e2' })).notRunning).toMatchObject([{ reason: 'behind' }]);
});

test('arrivals bring the retry forward without using up its list, and never before Retry-After', async () => {
  const rig = await start({ retry: ['1h'] });
  rig.route.answer = () => 503;
  await rig.arrive(event(1));
  const planned = (await rig.run('e1')).nextAttemptAt;
  await rig.arrive(event(2), event(3));
  expect(await rig.run('e1')).toMatchObject({ status: 'retrying', attemptCount: 3, nextAttemptAt: planned });

  rig.route.answer = () => [429, { 'retry-after': '600' }];
  await rig.arrive(event(4), event(5));
  rig.route.answer = () => 200;
  await rig.after(9 * MINUTE);
  expect(rig.route.calls).toHaveLength(4);
  await rig.after(MINUTE + 1000);
  expect(rig.route.taken).toEqual(['e1', 'e2', 'e3', 'e4', 'e5']);
});

test('a death ends the wait, and a redrive then skips the old update and sends the old fact', async () => {
  const rig = await start({ retry: ['1m'] });
  rig.route.answer = ({ version }) => (version < 3 ? 503 : 200);
  await rig.arrive(event(1, { type: 'invoice.paid' }), event(2), event(3));
  for (const _ of [1, 2]) await rig.after(2 * MINUTE);
  expect(rig.route.taken).toEqual(['e3']);

  rig.route.answer = () => 200;
  await (await planRedrive(rig.inbox)).apply();
  await rig.drain();
  expect(rig.route).toMatchObject({ taken: ['e3', 'e1'], overtaken: ['e1'] });
  expect(await rig.run('e2')).toMatchObject({
    status: 'skipped',
    skippedFor: 'e3',
    skipReason: 'it is an update, and the destination has accepted the newer e3',
  });
  expect(await planReplay(rig.inbox, {})).toMatchObject({ count: 0, notRunning: [{ reason: 'overtaken', count: 1 }] });
});

test('a newer fact overtakes an update only if the state has changed since, and never an edit', async () => {
  const object = { id: '{body.invoice_id}', version: '{body.version}', order: 'sequence', state: 'body.state' };
  const rig = await start({}, {}, { source: { object } });
  await rig.arrive(
    event(5, { type: 'invoice.paid', state: 'paid' }),
    event(2, { state: 'open' }),
    event(1, { type: 'invoice.edited', state: 'open' }),
    event(4, { state: 'paid' }),
    event(3, { state: 'paid' }),
  );

  expect(rig.route.taken).toEqual(['e5', 'e1', 'e4']);
});

test('a rerun leaves an overtaken update as it was, and only a replay by id sends one', async () => {
  const rig = await start();
  await rig.arrive(event(2), event(3), event(1));
  const replay = async (filter, options?) => {
    const plan = await planReplay(rig.inbox, { destination: 'app', ...filter }, options);
    await plan.apply();
    await rig.drain();
    return plan;
  };

  expect(await replay({}, { rerun: true })).toMatchObject({
    count: 1,
    notRunning: [{ reason: 'overtaken', count: 2 }],
  });
  expect((await rig.run('e2')).status).toBe('succeeded');
  await replay({ id: 'e1' });
  expect(rig.route.taken).toEqual(['e2', 'e3', 'e3', 'e1']);
});

test("after a gateway's slow 504, the next event waits until twice the timeout has passed", async () => {
  const rig = await start({ timeout: '30s' });
  rig.route.answer = () => {
    if (rig.route.calls.length > 0) return 200;
    rig.advance(29_000);
    return 504;
  };
  await rig.arrive(event(1), event(2));
  await rig.drain();
  expect(rig.route.taken).toEqual(['e1']);
  await rig.after(32_000);
  expect(rig.route.taken).toEqual(['e1', 'e2']);
});

test('a stale update goes out while the route has accepted nothing newer', async () => {
  const rig = await start({ retry: [], on: 'billing:invoice.updated' });
  rig.route.answer = ({ version }) => (version === 3 ? 503 : 200);
  await rig.arrive(event(4, { type: 'invoice.noted' }), event(3), event(2), event(1));

  expect(rig.route.taken).toEqual(['e2']);
});

test('of two updates with one version, the later to arrive wins, also against a redrive', async () => {
  const rig = await start({ retry: [] });
  rig.route.answer = ({ event_id }) => (event_id === 'z' ? 503 : 200);
  await rig.arrive(...['z', 'b', 'a'].map((event_id) => event(1, { event_id })));
  rig.route.answer = () => 200;
  await (await planRedrive(rig.inbox)).apply();
  await rig.drain();

  expect(rig.route.taken).toEqual(['b', 'a']);
});

test('after a reset, the versions that start again reach the route', async () => {
  const rig = await start();
  await rig.arrive(event(100));
  await (await planReset(rig.inbox, 'billing', 'inv')).apply();
  await rig.arrive(event(2), event(1), event(3));

  expect(rig.route.taken).toEqual(['e100', 'e2', 'e3']);
});

test('an older event that takes the id of an expired one does not pass for it', async () => {
  const rig = await start();
  await rig.arrive(event(3));
  await rig.store.events.expire(await rig.store.events.get('billing', 'e3'));
  await rig.arrive(event(1, { event_id: 'e3' }), event(2));

  expect(rig.route.taken).toEqual(['e3']);
});

test('an event that takes the id of an expired one does not take its place in the line', async () => {
  const rig = await start();
  const fact = (version, fields = {}) => event(version, { type: 'invoice.noted', ...fields });
  rig.route.answer = () => 503;
  await rig.arrive(fact(1), fact(2), fact(3));
  await (await planDiscard(rig.inbox, { id: 'e2' })).apply();
  await rig.store.events.expire(await rig.store.events.get('billing', 'e2'));
  await rig.arrive(fact(4, { event_id: 'e2' }));
  rig.route.answer = () => 200;
  await rig.after(3 * HOUR);

  expect(rig.route.taken).toEqual(['e1', 'e3', 'e2']);
});

test('discarding the event ahead ends the wait at once', async () => {
  const rig = await start();
  rig.route.answer = ({ version }) => (version === 1 ? 503 : 200);
  await rig.arrive(event(1), event(2), event(3));
  await (await planDiscard(rig.inbox, { id: 'e1' })).apply();
  await rig.process();

  expect(rig.route.taken).toEqual(['e2', 'e3']);
});

test("a redrive sends one object's dead events in the order in which they came", async () => {
  const rig = await start({ retry: [] });
  rig.route.answer = () => 503;
  const facts = [1, 2, 3, 4, 5, 6].map((version) => event(version, { type: 'invoice.noted' }));
  await rig.arrive(...facts);
  rig.route.answer = () => 200;
  const delaysMs = [100, 80, 60, 40, 20];
  rig.intercept(async ({ name }, next) => {
    if (name === 'SendMessage') await setTimeout(delaysMs.shift() ?? 0);
    return next();
  });
  await (await planRedrive(rig.inbox)).apply();
  await rig.drain();

  expect(rig.route.taken).toEqual(facts.map(({ event_id }) => event_id));
});

test("a rule's `updated` says which types may be skipped", async () => {
  const object = { id: '{body.invoice_id}', version: '{body.version}', order: 'sequence', updated: ['*.changed'] };
  const rig = await start({}, {}, { source: { object } });
  await rig.arrive(event(3), event(2), event(1, { type: 'invoice.changed' }));

  expect(rig.route.taken).toEqual(['e3', 'e2']);
  const updates = ['customer.subscription.updated', 'products/update', 'issues.edited', 'track_updated', 'update'];
  const facts = ['payment_intent.amount_capturable_updated', 'invoice.paid', 'updated.thing', 'outdated'];
  expect([...updates, ...facts].filter(saysUpdated)).toEqual(updates);
});

test.each([{ ordered: false }, { format: 'envelope' }])(
  'with %j nothing waits, is skipped or is written',
  async (settings) => {
    const rig = await start(settings);
    rig.route.answer = () => (rig.route.calls.length === 0 ? 503 : 200);
    await rig.arrive(event(1), event(2));
    await rig.after(2 * MINUTE);

    expect(rig.route.taken).toEqual(['e2', 'e1']);
    expect(rig.calls.filter(({ input }) => JSON.stringify(input).includes('"w-'))).toEqual([]);
  },
);

test('order costs an event that meets no other two small writes, and no read', async () => {
  const rig = await start();
  await rig.arrive(event(1));
  rig.calls.length = 0;
  await rig.arrive(event(2));

  const onLine = rig.calls.filter(({ input }) => (input.Key ?? input.Item)?.pk?.S.startsWith('w-'));
  expect(onLine.map(({ name }) => name)).toEqual(['UpdateItem', 'PutItem']);
  expect(JSON.stringify(onLine[1].input.Item).length).toBeLessThan(1024);
  expect(rig.calls.filter(({ name, input }) => name.includes('GetItem') && input.Key?.pk.S !== 'pauses')).toEqual([]);
});

test.each([1, 2, 3])(
  'seed %i: under 503s, late events and redrives, each object ends with its newest update',
  async (seed) => {
    const generator = xoroshiro128plus(seed * 7919);
    const below = (count) => uniformInt(generator, 0, count - 1);
    const rig = await start({ retry: ['1m'] });
    const stored = {};
    let isFlaky = true;
    rig.route.answer = ({ invoice_id, version }) => {
      if (isFlaky && below(2) === 0) return 503;
      stored[invoice_id] = version;
      return 200;
    };
    const left = ['a', 'b'].flatMap((id) => [1, 2, 3, 4, 5].map((n) => event(n, { invoice_id: id, event_id: id + n })));
    while (left.length > 0) {
      await rig.arrive(...left.splice(below(left.length), 1));
      if (below(2) === 0) await rig.after(2 * MINUTE);
    }
    isFlaky = false;
    await rig.after(2 * MINUTE);
    await (await planRedrive(rig.inbox)).apply();
    await rig.drain();

    expect(stored).toEqual({ a: 5, b: 5 });
    expect(runIn(await rig.show('a5'), 'app').status).toBe('succeeded');
  },
);
