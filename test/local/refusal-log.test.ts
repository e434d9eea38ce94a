import { appendFileSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { RefusalLog } from '../../lib/local/refusal-log';
import { makeProject } from '../support/cli';

const refused = (source, fields = {}) => ({ level: 'warn', message: 'refused', source, status: 401, ...fields });
const all = { messages: ['refused'], sinceMs: 0, limit: 10_000 };

function open(file) {
  const log = new RefusalLog(file);
  log.load();
  return log;
}

test('refusals outlast a crash in the middle of a line, and a flood at another source', () => {
  const file = path.join(makeProject().dir, 'refusals');
  const first = open(file);
  first.note(refused('stripe', { privateDetail: 'from a body' }), 1);
  first.note({ level: 'info', message: 'accepted', source: 'stripe' }, 2);
  expect(readFileSync(file, 'utf8')).not.toMatch(/from a body|accepted/);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  appendFileSync(file, '{"atMs":3,"mess');

  const second = open(file);
  for (let atMs = 4; atMs < 2_504; atMs++) second.note(refused('github'), atMs);

  const third = open(file);
  expect(third.read({ ...all, source: 'stripe' })).toMatchObject([{ atMs: 1, status: 401 }]);
  const flood = third.read({ ...all, source: 'github' });
  expect([flood.length, flood[0].atMs]).toEqual([1_000, 2_503]);
});
