// What a mirror does, in whichever database. Each runs these with a way to make a table and to read it.
import { planErase } from '../../lib/operations/erase';
import { getObject, planReset } from '../../lib/operations/objects';
import { planReplay } from '../../lib/operations/replay';
import { DAY, invoice, MINUTE, runIn, signBilling, startBilling } from '../support/billing';
import { permutations } from '../support/permutations';

const source = {
  tenant: '{body.shop}',
  object: { id: '{body.invoice_id}', kind: 'invoice', version: '{body.version}', order: 'sequence' },
};

const at = (version, fields = {}) => invoice(`e${version}`, { invoice_id: 'inv', version, ...fields });

/** `newTable()` gives `{ settings, values, join(rig), rows(rig) }`. `join` makes it the table of that rig's mirror. */
export function describeMirror(newTable) {
  async function start({ table = undefined, copy = {}, others = {}, ...options } = {}) {
    const its = table ?? (await newTable());
    const rig = await startBilling(
      { copy: { ...its.settings, ...copy }, ...others },
      { ...options, source: { ...source, ...options.source }, values: its.values },
    );
    its.join?.(rig);
    const send = async (...bodies) => {
      for (const body of bodies) {
        expect(await rig.deliver(body)).toBe(200);
        await rig.drain();
      }
    };
    return Object.assign(rig, {
      table: its,
      send,
      rows: () => its.rows(rig),
      row: async () => (await its.rows(rig))[0],
    });
  }

  test('a row has the documented columns, and an event without an object is skipped', async () => {
    const rig = await start();

    await rig.send(at(1, { shop: 'north' }), { event_id: 'ping', type: 'ping' }, at(2, { invoice_id: 'other' }));

    const rows = await rig.rows();
    expect(rows.find(({ id }) => id === 'inv')).toEqual({
      ...{ source: 'billing', tenant: 'north', kind: 'invoice', id: 'inv', version: '1', deleted: false },
      order_key: expect.stringMatching(/^[0-9a-f]+$/),
      state: at(1, { shop: 'north' }),
      updated_at: expect.stringMatching(/^20\d\d-.*Z$/),
    });
    expect(rows.map(({ tenant }) => tenant).sort()).toEqual(['', 'north']);
    expect(runIn(await rig.show('ping'), 'copy').status).toBe('skipped');
  });

  test.each([
    ['a tie wins', [[1], [10, 'a'], [10, 'B'], [9, 'deleted']]],
    ['a deletion wins', [[2], [10, 'z'], [10, 'deleted'], [9]]],
  ])('every arrival order ends equal to the inbox, where %s', async (_name, accounts) => {
    const rig = await start();
    const orders = permutations(accounts);
    for (const [index, order] of orders.entries()) {
      for (const [version, name = ''] of order) {
        const type = name === 'deleted' ? 'invoice.deleted' : 'invoice.updated';
        await rig.deliver({ event_id: `${index}-${version}${name}`, type, invoice_id: `inv-${index}`, version, name });
      }
    }
    await rig.drain();

    const rows = await rig.rows();
    expect(rows).toHaveLength(orders.length);
    for (const { id, version, deleted, state } of rows)
      expect(await getObject(rig.inbox, 'billing', `invoice:${id}`)).toMatchObject({ version, deleted, state });
    expect(new Set(rows.map(({ state, deleted }) => `${state.name} ${deleted}`)).size).toBe(1);
  });

  test('it goes on from a second, new inbox, which rolls nothing back', async () => {
    const first = await start();
    await first.send(at(1), at(2), at(3), at(9));
    const second = await start({ table: first.table });

    await second.send(at(8));
    expect((await first.row()).version).toBe('9');
    expect(runIn(await second.show('e8'), 'copy')).toMatchObject({ status: 'succeeded', attempts: 1 });

    await second.send(at(10));
    expect((await first.row()).state).toEqual(at(10));
  });

  test('after a reset, the next event reaches the row, and a rerun of the forgotten one does not', async () => {
    const rig = await start();
    await rig.send(at(9000));
    await (await planReset(rig.inbox, 'billing', 'invoice:inv')).apply();
    rig.advance(1_000);

    await rig.send(at(8), at(7));
    await (await planReplay(rig.inbox, { destination: 'copy' }, { rerun: true })).apply();
    await rig.drain();

    expect((await rig.row()).state).toEqual(at(8));
  });

  test.each([
    ['a reset', 'sequence'],
    ['a change of order', 'time'],
  ])('a write of the old versions that lands late, after %s, is put right', async (_, order) => {
    const rig = await start();
    await rig.store.objects.apply({
      ...{ source: 'billing', objectId: 'invoice:inv', eventId: 'old', receivedAtMs: rig.now(), state: {} },
      ref: { version: { order, value: 9000n, text: '9000' }, rank: 0, deleted: false },
    });
    if (order === 'sequence') await (await planReset(rig.inbox, 'billing', 'invoice:inv')).apply();
    rig.advance(1_000);
    await rig.send(at(8));
    const late = await start({ source: { object: { ...source.object, order } }, table: rig.table });
    await late.send(at(1_700_000_001));
    expect((await rig.row()).state).toEqual(at(1_700_000_001));

    await rig.after(16 * MINUTE);
    await rig.after(2 * MINUTE);

    expect((await rig.row()).state).toEqual(at(8));
  });

  test('an inbox whose object was once reset rolls back nothing that its successor has written', async () => {
    const first = await start();
    await first.send(at(9000));
    await (await planReset(first.inbox, 'billing', 'invoice:inv')).apply();
    first.advance(1_000);
    await first.send(at(1), at(2));
    const second = await start({ table: first.table });
    second.advance(DAY);
    first.advance(2 * DAY);

    await second.send(at(10));
    await first.send(at(3));

    expect((await first.row()).version).toBe('10');
  });

  test('erasing an event reaches a row that still has its state, though the inbox has a newer one', async () => {
    const rig = await start({ copy: { on: ['billing:invoice.paid'] } });
    await rig.send(at(1, { email: 'someone@example.com' }), at(2, { type: 'invoice.updated' }));

    await (await planErase(rig.inbox, { source: 'billing', id: 'e1' })).apply();
    await rig.drain();

    expect((await rig.row()).state).toEqual(at(2, { type: 'invoice.updated' }));
  });

  test('it follows a change from times to sequences, whose versions are lower', async () => {
    const first = await start({ source: { object: { ...source.object, order: 'time' } } });
    await first.send(at(1_700_000_000));
    const second = await start({ table: first.table });

    await second.send(at(2), at(1));

    expect((await first.row()).version).toBe('2');
  });

  test.each([
    ['the object', { object: 'north:invoice:inv' }],
    ['its tenant', { tenant: 'north' }],
    ['the event that its state came from', { id: 'e5' }],
  ])('erasing %s empties the row, until a newer event comes', async (_name, target) => {
    const rig = await start({ others: { handler: { on: ['*'] } } });
    const own = (version) => at(version, { shop: 'north', email: 'someone@example.com' });
    await rig.send(own(5), at(1, { shop: 'south' }));
    const north = async () => (await rig.rows()).find(({ tenant }) => tenant === 'north');

    expect(await (await planErase(rig.inbox, { source: 'billing', ...target })).apply()).toMatchObject({ missed: 0 });
    await rig.process();
    await rig.send(own(4));

    expect(await north()).toMatchObject({ version: '5', state: null });
    expect(JSON.stringify(await rig.rows())).not.toContain('someone');
    expect((await rig.rows()).filter(({ state }) => state)).toHaveLength(1);
    await rig.send(own(6));
    expect((await north()).state).toEqual(own(6));

    await (await planReplay(rig.inbox, { destination: 'handler' })).apply();
    await rig.drain();
    expect(rig.runs.filter(({ event }) => event.type !== 'invoice.paid')).toEqual([]);
  });

  test('erasing adds no row to a mirror that never had the object', async () => {
    const rig = await start({ copy: { on: ['billing:invoice.deleted'] } });
    await rig.send(at(1), at(2, { invoice_id: 'other', type: 'invoice.deleted' }));

    await (await planErase(rig.inbox, { source: 'billing', object: 'invoice:inv' })).apply();
    await rig.drain();

    expect((await rig.rows()).map(({ id }) => id)).toEqual(['other']);
  });

  test('a deleted object keeps its row after the inbox has dropped its state, and an old event changes nothing', async () => {
    const rig = await start();
    await rig.send(at(5, { type: 'invoice.deleted' }));
    const row = await rig.row();
    await rig.after(36 * DAY);

    await rig.send(at(4));

    expect((await getObject(rig.inbox, 'billing', 'invoice:inv')).state).toBeNull();
    expect(await rig.row()).toEqual({ ...row, deleted: true });
  });

  describe('what a refetch finds reaches it', () => {
    const fetched = { invoice_id: 'inv', version: 7, fetched: true };
    async function refetching(when, options) {
      const api = { isUp: false };
      const refetch = async () => (api.isUp ? { state: fetched } : Promise.reject(new Error('down')));
      const rig = await start({
        ...options,
        source: { refetch: { when, module: './r.ts' } },
        modules: { './r.ts': refetch },
      });
      await rig.setApiKey('billing', 'key');
      return { rig, api };
    }

    test("when another destination's retry made it, after the mirror had run", async () => {
      const run = (_event, { attempt }) => attempt > 1 || rig.runs.length === 1 || Promise.reject(new Error('boom'));
      const { rig, api } = await refetching('on-doubt', { others: { flaky: { run } } });
      await rig.send(at(1), at(3));
      api.isUp = true;

      await rig.after(2 * MINUTE);
      await rig.after(2 * MINUTE);

      expect((await rig.row()).state).toEqual(fetched);
    });

    test('when the reconciler made it, though the mirror takes only some types', async () => {
      const { rig, api } = await refetching('on-doubt', { copy: { on: ['billing:invoice.paid'] } });
      const unwanted = { invoice_id: 'other', type: 'invoice.drafted' };
      await rig.send(at(1), at(3), at(11, unwanted), at(13, unwanted));
      api.isUp = true;

      rig.advance(MINUTE);
      await rig.reconcile({ task: 'polls' });
      await rig.drain();

      expect((await rig.rows()).map(({ state }) => state)).toEqual([fetched]);
    });
  });

  test('odd text stays text, and 64-bit numbers stay exact', async () => {
    const rig = await start();
    const text = `'); drop table objects; -- \\ \\\\u0000 $1 $& é😊`;
    const odd = '"nul\\u0000":"a\\u0000b","half":"\\ud83d","big":820982911946154508,"float":1e21,"constructor":1';
    const body = JSON.stringify(at(1, { invoice_id: text, shop: `${text}\0`, text })).replace(/}$/, `,${odd}}`);

    await rig.post('billing', signBilling(rig.signingKeys.billing, body));
    await rig.drain();

    const { id, state } = await rig.row();
    expect([id, state.text, state.half, state.big, state.constructor]).toEqual([
      text,
      text,
      '\ufffd',
      '820982911946154508',
      1,
    ]);
    expect(Number(state.float)).toBe(1e21);
    expect(Object.entries(state).find(([key]) => key.startsWith('nul'))).toEqual([
      expect.stringMatching(/^nul.$/),
      expect.stringMatching(/^a.b$/),
    ]);
  });

  return { start, at };
}
