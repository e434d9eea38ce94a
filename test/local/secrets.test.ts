import { mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { inspect } from 'node:util';
import { secretsEngine } from '../../lib/local/engines/secrets';
import { makeProject } from '../support/cli';

const SECRET = 'whsec_hunter2é';
const version = { id: 'v1', value: SECRET, createdAtMs: 1 };
const STORED = JSON.stringify([['stripe', { AWSCURRENT: version }]], null, 2);

const fileWith = (content) => path.join(makeProject({ 'secrets.json': content }).dir, 'secrets.json');

function failureOf(file) {
  try {
    secretsEngine(file, Date.now);
  } catch (error) {
    return error;
  }
}

describe('secrets.json', () => {
  test.each([
    ['is empty', ''],
    ['is cut short', STORED.slice(0, STORED.indexOf('er2'))],
    ['has lost a quote', STORED.replace(`"${SECRET}`, SECRET)],
    ['holds a bare secret', SECRET],
    ['holds a quoted secret', `"${SECRET}"`],
    ['is null', 'null'],
    ['is a list of secrets', [SECRET]],
    ['maps names to secrets', { stripe: SECRET }],
    ['pairs names with secrets', [['stripe', SECRET]]],
    ['has a secret for a label', [[SECRET, { [SECRET]: SECRET }]]],
    ['has a version without a value', [['stripe', { AWSCURRENT: { id: SECRET, createdAtMs: 1 } }]]],
    ['was saved in Latin-1', Buffer.from(STORED, 'latin1')],
  ])('that %s is named, not quoted, and left as it is', (_, content) => {
    const file = fileWith(content);
    const before = readFileSync(file);
    const error = failureOf(file);

    expect(error).toMatchObject({ name: 'UserError', message: expect.stringContaining(`${file} is damaged`) });
    expect(inspect(error, { showHidden: true, depth: null })).not.toMatch(/whsec|hunt/);
    expect(readFileSync(file)).toEqual(before);
  });

  test('that cannot be read is named', () => {
    const file = path.join(makeProject().dir, 'secrets.json');
    mkdirSync(file);

    expect(failureOf(file).message).toContain(`${file} cannot be read`);
  });

  test.each([
    ['a byte order mark and CRLF', `\ufeff${STORED.replaceAll('\n', '\r\n')}\r\n`],
    ['UTF-16', Buffer.from(`\ufeff${STORED}`, 'utf16le')],
  ])('opens when saved with %s', async (_, content) => {
    const call = secretsEngine(fileWith(content), Date.now);

    expect(await call('GetSecretValue', { SecretId: 'stripe' })).toMatchObject({ SecretString: SECRET });
  });
});

describe('labels', () => {
  const [A, B, C] = ['a', 'b', 'c'].map((letter) => letter.repeat(32));

  async function start() {
    const file = fileWith([]);
    // Each call opens the file anew, as after a restart.
    const call = (operation, input = {}) => secretsEngine(file, Date.now)(operation, { SecretId: 's', ...input });
    const put = (id, more = {}) => call('PutSecretValue', { ClientRequestToken: id, SecretString: id, ...more });
    const move = (VersionStage, RemoveFromVersionId?, MoveToVersionId?) =>
      call('UpdateSecretVersionStage', { VersionStage, RemoveFromVersionId, MoveToVersionId });
    await put(A);
    await move('mine', undefined, A);
    await put(B);
    return { put, move, labels: async () => (await call('DescribeSecret')).VersionIdsToStages };
  }

  test('stay on their version through puts, and AWSPREVIOUS follows AWSCURRENT', async () => {
    const { put, move, labels } = await start();
    await put(C);
    await put(B);
    expect(await labels()).toEqual({ [A]: ['mine'], [B]: ['AWSPREVIOUS'], [C]: ['AWSCURRENT'] });

    await move('AWSCURRENT', C, A);
    expect(await labels()).toEqual({ [A]: ['AWSCURRENT', 'mine'], [C]: ['AWSPREVIOUS'] });
  });

  test.each([
    ['a move that does not name the holder', ({ move }) => move('mine', undefined, B), 'InvalidParameter'],
    ['a removal from another version', ({ move }) => move('mine', B), 'InvalidParameter'],
    ['a removal of a label that nobody has', ({ move }) => move('other', A), 'InvalidParameter'],
    ['a removal of AWSCURRENT', ({ move }) => move('AWSCURRENT', B), 'InvalidParameter'],
    ['a move to an unknown version', ({ move }) => move('other', undefined, C), 'InvalidParameter'],
    ['a label of 257 characters', ({ move }) => move('x'.repeat(257), undefined, A), 'InvalidParameter'],
    ['a short token', ({ put }) => put('short'), 'InvalidParameter'],
    ['another value under a token', ({ put }) => put(B, { SecretString: 'other' }), 'ResourceExists'],
    ['a 21st label', ({ put }) => put(C, { VersionStages: [...'abcdefghijklmnopqr'] }), 'LimitExceeded'],
  ])('%s is refused, as on AWS', async (_, act, type) => {
    const engine = await start();
    const before = await engine.labels();

    await expect(act(engine)).rejects.toMatchObject({ body: { __type: `${type}Exception` } });
    expect(await engine.labels()).toEqual(before);
  });
});
