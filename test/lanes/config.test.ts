import fc from 'fast-check';
import { resolveConfig } from '../../lib/config/resolve';
import { groupsOf, paceOf, sideWorkersOf, workersOf } from '../../lib/model/flow';

const resolveAll = (destinations) =>
  resolveConfig({ sources: { stripe: { provider: 'stripe' } }, destinations }, '/', { exists: () => true });
const limitsOf = (settings) => resolveAll({ erp: { handler: './h.ts', ...settings } }).destinations.erp.limits;

test.each([
  ['5/s', 200],
  [' 5 / S\n', 200],
  ['5/sec', 200],
  ['5 per second', 200],
  ['100/m', 600],
  ['100/minute', 600],
  ['1000/h', 3_600],
  ['10/30s', 3_000],
  ['0.5/s', 2_000],
  ['24/day', 3_600_000],
])('the rate %j is a start every %i ms', (rateLimit, intervalMs) => {
  expect(limitsOf({ rateLimit }).rate.intervalMs).toBe(intervalMs);
});

test('a concurrency may come from a variable, as text', () => {
  expect(limitsOf({ concurrency: ' 2\n' })).toEqual(limitsOf({ concurrency: 2 }));
});

test.each([
  ...[5, '5', 'fast', '0/s', '-1/s', '5/x', '5/', '1,000/h', '5/0s'].map((rateLimit) => [
    { rateLimit },
    /destinations\.erp\.rateLimit: .* is not a rate; .*"5\/s"/,
  ]),
  ...['1001/s', '1/2d'].map((rateLimit) => [{ rateLimit }, /erp\.rateLimit: .* out of range; .*"1\/d" to "1000\/s"/]),
  ...[0, -1, 1.5, 1_001, 'two', true].map((concurrency) => [
    { concurrency },
    /erp\.concurrency: .*from 1 to 1000, as 2/,
  ]),
  [{ concurrency: 1, limitBy: 'tenant' }, /erp\.limitBy: .*as "{tenant}"/],
  [{ concurrency: 1, limitBy: '{shop}' }, /erp\.limitBy: "shop" is not a field here; use .*tenant/],
  [{ limitBy: '{tenant}' }, /erp\.limitBy: needs a limit beside it, as "concurrency": 2/],
  [{ backlogAlarm: '1h' }, /erp\.backlogAlarm: needs a limit/],
  [{ concurrency: 1, backlogAlarm: 60 }, /erp\.backlogAlarm: 60 is not a duration/],
  [{ ratelimit: '5/s' }, /did you mean "rateLimit"/],
])('%j is refused with its place and an example', (settings, message) => {
  expect(() => limitsOf(settings)).toThrow(message);
});

test('more limited destinations than a stack has room for are refused', () => {
  const many = (length) =>
    Object.fromEntries(Array.from({ length }, (_, n) => [`d${n}`, { handler: './h.ts', concurrency: 1 }]));

  expect(Object.keys(resolveAll(many(25)).destinations)).toHaveLength(25);
  expect(() => resolveAll(many(26))).toThrow('26 have a limit, and an inbox takes 25');
});

test.each([
  [{ concurrency: 1 }, 1, 2],
  [{ concurrency: 50 }, 50, 50],
  [{ concurrency: 2, limitBy: '{tenant}' }, 2, 80],
  [{ concurrency: 300, limitBy: '{tenant}' }, 300, 600],
  [{ rateLimit: '5/s' }, 20, 20],
  [{ rateLimit: '5/s', limitBy: '{tenant}' }, 5, 200],
  [{ rateLimit: '1/m', concurrency: 9 }, 1, 2],
])('%j runs %i at once for each key, with %i workers', (settings, groups, workers) => {
  expect([groupsOf(limitsOf(settings), 20), workersOf(limitsOf(settings), 20)]).toEqual([groups, workers]);
});

test('the side lane has a share for each destination that could hang, up to 200 workers', () => {
  expect([0, 1, 5, 100].map((destinations) => sideWorkersOf(destinations, 20))).toEqual([2, 5, 25, 200]);
});

test('starts within their tolerance exceed no rate by more than one, in any window of a second or more', () => {
  const cases = fc.tuple(fc.double({ min: 1, max: 100_000, noNaN: true }), fc.integer({ min: 1_000, max: 3_600_000 }));
  const holds = ([intervalMs, windowMs]) => {
    const { spacingMs, toleranceMs } = paceOf({ intervalMs });
    // The first start is as late as it may be, and all others are on time.
    const most = Math.ceil((windowMs + toleranceMs) / spacingMs);
    return most <= Math.ceil(windowMs / intervalMs) + 1 && spacingMs < intervalMs * 1.06;
  };
  fc.assert(fc.property(cases, holds), { seed: 16, numRuns: 2_000 });
});
