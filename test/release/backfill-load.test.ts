import { DEFAULT_WORKERS } from '../../lib/model/flow';
import { run } from '../support/cli';

const OBJECTS = Number(process.env.BACKFILL_OBJECTS ?? 100_000);

let figures;
beforeAll(async () => {
  const args = ['-r', './test/support/require-typescript.js', 'test/release/backfill-load.ts', String(OBJECTS)];
  const { code, stdout, stderr } = await run(process.execPath, args);
  if (code !== 0) throw new Error(stderr);
  process.stderr.write(stdout);
  figures = JSON.parse(stdout);
}, 60 * 60_000);

test('each object is handled once', () => {
  expect(figures).toMatchObject({ result: { status: 'complete', listed: OBJECTS }, handled: OBJECTS, runs: OBJECTS });
});

test('live events wait a median under 1 s of virtual time, from their sending to their handler', () => {
  expect(figures.live.handled).toBe(figures.live.sent);
  expect(figures.live.medianMs).toBeLessThan(1_000);
});

test('it holds one page at most, and neither the queue nor its saved place grows', () => {
  const { listedAndUnhandled, queued, cursorBytes } = figures.most;
  expect(listedAndUnhandled).toBeLessThanOrEqual(100);
  expect(queued).toBeLessThanOrEqual(DEFAULT_WORKERS);
  expect(cursorBytes).toBeGreaterThan(0);
  expect(cursorBytes).toBeLessThan(1_000);
});
