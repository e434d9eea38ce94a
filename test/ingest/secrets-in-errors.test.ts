import { startRig } from '../support/rig';

const PEM = `-----BEGIN KEY-----\n${'hunter2'.repeat(9).concat('\n').repeat(12)}-----END KEY-----`;

function fail(error) {
  throw error;
}

test("a provider module's errors and reasons reach the log without the secret", async () => {
  const mistakes = {
    json: ['{"key": hunter2-hunter2, "more": "to make it long enough to be cut"}', (secret) => JSON.parse(secret)],
    header: [PEM, (secret) => new Headers({ authorization: `Bearer ${secret}` })],
    cause: ['hunter2', (secret) => fail(new Error('no key', { cause: new AggregateError([`not ${secret}`]) }))],
    quoted: ['hunter2"\\', (secret) => fail(`bad key ${JSON.stringify(secret)}`)],
    reason: ['hunter2', (secret) => ({ ok: false, reason: `expected ${secret}` })],
    harmless: ['hunter2', () => fail(new RangeError('too far'))],
  };
  const sources = {};
  const modules = { './sync.ts': () => undefined };
  for (const [name, [, verify]] of Object.entries(mistakes)) {
    sources[name] = { provider: { module: `./${name}.ts` } };
    modules[`./${name}.ts`] = { eventId: '{body.id}', type: 'any', verify: ({ secret }) => verify(secret) };
  }
  const rig = await startRig(
    { sources, destinations: { sync: { handler: './sync.ts' } } },
    { modules, secrets: false },
  );

  for (const [name, [secret]] of Object.entries(mistakes)) {
    await rig.setSecret(name, secret);
    await rig.post(name, { headers: {}, body: '{}' });
  }

  expect(rig.logs.map(({ status, detail, privateDetail }) => [status, privateDetail ?? detail])).toEqual([
    [503, 'SyntaxError: the text is not valid JSON'],
    [503, expect.stringContaining('"Bearer [secret]" is an invalid header value')],
    [503, 'no key: AggregateError: [not [secret]]'],
    [503, 'bad key "[secret]"'],
    [401, 'expected [secret]'],
    [503, 'RangeError: too far'],
  ]);
});
