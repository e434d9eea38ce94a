// The quick slice. `npm run simulate` runs more seeds, and crashes every journey.

import type { Outcome } from './outcome';
import { crashAtEveryCall } from './single-event';
import { STORIES } from './stories';
import { runSeed } from './storm';

function expectPromisesHeld({ failure, trace }: Outcome, name = ''): void {
  if (failure) throw new Error(`${name}\n${trace.slice(-30).join('\n')}\n${failure.condition}: ${failure.message}`);
}

test.each(Object.keys(STORIES))('the story %s keeps every promise', async (name) => {
  expectPromisesHeld(await STORIES[name]());
});

test('a paid invoice takes effect once, at whichever call its process crashes', async () => {
  let points = 0;
  for await (const { name, outcome } of crashAtEveryCall('a paid invoice with three destinations')) {
    expectPromisesHeld(outcome, name);
    points++;
  }
  expect(points).toBeGreaterThan(20);
});

test.each([1, 2, 3, 4, 5])('seed %i keeps every promise', async (seed) => {
  const outcome = await runSeed(seed);

  expectPromisesHeld(outcome, `npm run simulate -- --seed ${seed}`);
  expect(outcome.counts.acknowledgements).toBeGreaterThan(0);
});

test('a seed replays exactly, whatever ran before it', async () => {
  const first = await runSeed(9);
  const other = await runSeed(10);

  expect((await runSeed(9)).trace).toEqual(first.trace);
  expect(other.digest).not.toBe(first.digest);
});
