import type { HeaderMap } from '../../lib/model/event';
import type { ProviderOverrides } from '../../lib/providers/definition/definition';
import type { PresetName } from '../../lib/providers/presets/types';
import { readEvents } from '../../lib/providers/read/read-events';
import { providerOf } from '../../lib/providers/resolve';

async function modesOf(preset: PresetName, body: unknown, headers: HeaderMap = {}, overrides?: ProviderOverrides) {
  const bytes = Buffer.from(typeof body === 'string' ? body : JSON.stringify(body));
  const events = await readEvents(providerOf(preset, overrides), { headers, body: bytes });
  return events.map(({ mode }) => mode);
}

describe('the mode of an event', () => {
  test.each([
    [{ livemode: false }, 'test'],
    [{ livemode: true }, 'live'],
    [{}, undefined],
    ['not JSON', undefined],
  ])('of Stripe, with %j, is %s', async (body, mode) => {
    expect(await modesOf('stripe', body)).toEqual([mode]);
  });

  test.each([
    ['easypost', { mode: 'test' }, { mode: 'production' }],
    ['lemonsqueezy', { meta: { test_mode: true } }, { meta: { test_mode: false } }],
    ['paddle', { event_id: 'ntfsimevt_01' }, { event_id: 'evt_01' }],
    ['shippo', { test: true }, { test: false }],
  ] as const)('of %s is in its body, and absent without the mark', async (preset, test, live) => {
    const modes = await Promise.all([test, live, {}].map((body) => modesOf(preset, body)));
    expect(modes.flat()).toEqual(['test', 'live', undefined]);
  });

  test('of Shopify is in a header that only tests need have', async () => {
    const marks: HeaderMap[] = [{ 'x-shopify-test': 'true' }, { 'x-shopify-test': 'false' }, {}];
    const modes = await Promise.all(marks.map((headers) => modesOf('shopify', {}, headers)));
    expect(modes.flat()).toEqual(['test', 'live', 'live']);
  });

  test('is live for any other event with a payload, where only tests are marked', async () => {
    const modes = { test: { 'header.x-sandbox': true } } as const;
    expect(await modesOf('svix', {}, { 'x-sandbox': '1' }, { modes })).toEqual(['test']);
    expect(await modesOf('svix', {}, {}, { modes })).toEqual(['live']);
    expect(await modesOf('svix', 'not JSON', {}, { modes })).toEqual([undefined]);
  });

  test('is absent where the provider has no modes, or the source turns them off', async () => {
    expect(await modesOf('svix', { livemode: false })).toEqual([undefined]);
    expect(await modesOf('stripe', { livemode: false }, {}, { modes: false })).toEqual([undefined]);
  });

  test('cannot be told by a condition that holds for every event', () => {
    expect(() => providerOf('stripe', { modes: { test: {} } })).toThrow(/would hold for every event/);
  });
});
