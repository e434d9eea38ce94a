import fc from 'fast-check';
import { inspectEvent } from '../../lib/operations/events';
import { stateChanges } from '../../lib/operations/state-changes';
import { objectTimeline } from '../../lib/operations/timeline';
import { differencesOf } from '../../lib/template/json-diff';
import { jsonAt, layOut } from '../../lib/template/json-text';
import { billing, invoice, startBilling } from '../support/billing';

const NUMBERS = ['0.123456789012345678901', '1e400', '9223372036854775807', '-0', '1.50', '2E+3'];
const withField = (payload, json) => `${JSON.stringify(payload).slice(0, -1)},"é":${json}}`;
const ofOne = (id, version, fields = {}) => invoice(id, { invoice_id: 'inv', version, ...fields });

test('JSON is laid out as JSON.stringify would, whatever its spacing', () => {
  const isAsStringified = (value) => {
    const spaced = JSON.stringify(value, null, '\t').replaceAll('\n', ' \r\n');
    expect([layOut(spaced, '  '), layOut(spaced, '')]).toEqual([JSON.stringify(value, null, 2), JSON.stringify(value)]);
    expect([...differencesOf(spaced, JSON.stringify(value))]).toEqual([]);
  };
  fc.assert(fc.property(fc.jsonValue({ stringUnit: 'binary' }), isAsStringified), { seed: 1, numRuns: 300 });
});

test('a member is cut out as it was sent, whatever its keys and neighbours hold', () => {
  const text = '{"猫":"🐈","données":{"clé":{"id":9223372036854775807,"é":"ü"}}}';
  expect(jsonAt(text, 'données.clé')).toBe('{"id":9223372036854775807,"é":"ü"}');
  expect(jsonAt(text, 'données.autre')).toBe('null');
});

test.each([
  ['{"a":1,"b":{"ü":[1,2]}}', '{"b":{"ü":[1]},"a":1}', [{ path: ['b', 'ü', '1'], from: '2' }]],
  ['{"a":"\\u00e9"}', '{"a":"é","__proto__":{}}', [{ path: ['__proto__'], to: '{}' }]],
  ['{"a":[]}', '{"a":{}}', [{ path: ['a'], from: '[]', to: '{}' }]],
  ['{"a":1}', '{"a":"1"}', [{ path: ['a'], from: '1', to: '"1"' }]],
  ['null', '"猫"', [{ path: [], from: 'null', to: '"猫"' }]],
])('from %s to %s', (from, to, differences) => {
  expect([...differencesOf(from, to)]).toEqual(differences);
});

test('a payload is shown with its numbers as they were sent, in JSON and in a form', async () => {
  const rig = await startBilling();
  const json = `[${NUMBERS}]`;
  await rig.deliver(`\ufeff${withField(invoice('plain'), json)}\r\n`);
  const form = { 'content-type': 'application/x-www-form-urlencoded' };
  await rig.deliver(`payload=${encodeURIComponent(withField(invoice('form'), json))}`, form);
  for (const id of ['plain', 'form']) {
    const { payloadText } = await inspectEvent(rig.inbox, 'billing', id);
    expect(payloadText).toContain(`  "é": [\n    ${NUMBERS.join(',\n    ')}\n  ]\n}`);
  }
});

test('a change is shown where it is, however small the digit or long the text', async () => {
  const object = { ...billing.provider.object, state: 'body.é' };
  const rig = await startBilling({}, { source: { provider: { ...billing.provider, object } } });
  for (const version of [1, 2]) {
    const state = `{"rate":0.12345678901234567890${version},"note":"${'😀'.repeat(400)} v${version} ${'x'.repeat(400)}"}`;
    await rig.deliver(withField(ofOne(`e${version}`, version), state));
  }
  const cut = (version) => expect.stringMatching(new RegExp(`^…(😀){18,20} v${version} x+…$`, 'u'));
  expect(await stateChanges(rig.inbox, 'billing', 'e1', 'e2')).toEqual({
    count: 2,
    changes: [
      { path: ['rate'], from: '0.123456789012345678901', to: '0.123456789012345678902' },
      { path: ['note'], from: cut(1), to: cut(2) },
    ],
  });
});

test('a timeline keeps the highest version, however many lower ones came after it', async () => {
  const rig = await startBilling();
  for (const version of [300, 1, 2, 3, 4]) await rig.deliver(ofOne(`v${version}`, version));
  await rig.drain();
  expect(await objectTimeline(rig.inbox, 'billing', 'inv', 3)).toMatchObject([
    { version: '3' },
    { version: '4' },
    { version: '300', isLatest: true },
  ]);
});

test('both sides of a tie stay marked once it is overtaken, and so do two that were both late', async () => {
  const rig = await startBilling();
  for (const [id, version] of Object.entries({ a: 2, b: 2, c: 3, d: 1, e: 1 })) {
    await rig.deliver(ofOne(id, version));
    await rig.drain();
  }
  const timeline = await objectTimeline(rig.inbox, 'billing', 'inv', 10);
  expect(timeline.map(({ id, isTied }) => `${id} ${isTied}`)).toEqual([
    'd true',
    'e true',
    'a true',
    'b true',
    'c false',
  ]);
  expect(timeline.filter(({ versionAt }) => versionAt)).toEqual([]);
});
