// What else a backup holds, what it must not hold, and what an earlier release stored.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { PROBE_SOURCE } from '../../lib/intake/probe-source';
import { resume } from '../../lib/operations/pause';
import { loadProvider } from '../../lib/providers/load';
import { signRequest } from '../../lib/providers/tools/sign';
import { payloads, startScenario } from '../compatibility/scenario';
import { shownBy } from '../compatibility/shown';
import { restore as load } from '../compatibility/snapshot';
import { HOUR, invoice } from '../support/billing';
import { backUp, move, replay, startBoth, take } from './two-inboxes';

let old;
let target;
beforeAll(async () => {
  [old, target] = await startBoth();
});

/** Gives what the target has after a restore. Each case is a source of its own. */
async function merged(open, ours, theirs) {
  if (ours) await (await open(target.store.cursors)).save(ours);
  await (await open(old.store.cursors)).save(theirs);
  await move(old, target);
  return (await open(target.store.cursors)).value;
}

test.each([
  ['there is none here', undefined, 'theirs'],
  ['the one here began after it ended', { startMs: 30, throughMs: 40 }, 'theirs'],
  ['the one here began before it ended', { startMs: 15, throughMs: 40 }, 'ours'],
  ['the one here is behind', { startMs: 1, throughMs: 5 }, 'ours'],
])("a poll's cursor leaves no time unpolled where %s", async (source, ours, winner) => {
  const theirs = { startMs: 10, throughMs: 20 };

  expect(await merged((cursors) => cursors.open(source, 'live'), ours, theirs)).toEqual({ ours, theirs }[winner]);
});

test.each([
  [30, 20],
  [10, 10],
])('of first webhooks at %i here and 20 there, the earlier is noted', async (throughMs, first) => {
  const [ours, theirs] = [throughMs, 20].map((atMs) => ({ throughMs: atMs, isFound: true, isLate: false }));
  const open = (cursors) => cursors.openFirstWebhookSearch(`source-${throughMs}`);

  expect(await merged(open, ours, theirs)).toMatchObject({ throughMs: first });
});

test('the file holds no secret and no probe', async () => {
  const { store, inbox } = old;
  await take(old, invoice('kept'));
  await store.secretOffers.keep('billing', 'handshake-token', '192.0.2.1');
  await inbox.tenantAdmin.set({ source: 'billing', tenant: 'a-tenant', overlapMs: 0 }, 'tenant-secret');
  await store.probeSecret.set('probe-secret', old.now() + HOUR);
  const body = Buffer.from(JSON.stringify({ id: 'a-probe', sentAt: new Date(old.now()).toISOString() }));
  const request = { secret: 'probe-secret', url: `${old.url}/webhooks/_probe`, nowMs: old.now(), body };
  const probe = await signRequest(await loadProvider(PROBE_SOURCE.provider, {}), request);
  expect(await old.post('_probe', probe)).toMatchObject({ status: 200 });
  await old.drain();
  const text = gunzipSync(readFileSync(await backUp(old))).toString();

  expect(text).toContain('inv-kept');
  for (const secret of ['handshake-token', 'a-tenant', '"S":"a-', '"probe', '_probe', old.signingKeys.billing])
    expect(text).not.toContain(secret);
});

test('what format 1 stored shows the same after a restore, and is finished under its idempotency keys', async () => {
  const snapshot = JSON.parse(readFileSync(`${__dirname}/../compatibility/format-1.json`, 'utf8'));
  const [from, to] = await Promise.all([1, 2].map(() => startScenario({ isFaulty: false })));
  await load(from, snapshot);
  // The backup would wait for the fixture's claim to end.
  for (const rig of [from, to]) rig.setClock(snapshot.takenAtMs + HOUR / 2);
  await move(from, to);
  const [before, after] = await Promise.all([from, to].map(shownBy));
  const contentOf = ({ events }) =>
    Object.values(events).map(({ id, status, bytes, headers }) => [id, status, bytes, headers]);

  expect(contentOf(after)).toEqual(contentOf(before));
  expect([after.objects, after.doubts]).toEqual([before.objects, before.doubts]);

  await take(to, payloads.done, payloads.erased, { ...payloads.done, event_id: 'again' });
  await replay(to, 'dead');
  await to.after(2 * HOUR);
  expect(to.ranIds().sort()).toEqual(['claimed', 'dead', 'queued', 'retrying']);
  const { dead, retrying } = snapshot.idempotencyKeys;
  expect(to.runs.map(({ context }) => context.idempotencyKey)).toEqual(expect.arrayContaining([dead, retrying]));

  await resume(to.inbox, 'audit');
  await to.after(HOUR);
  expect(to.ranIds('audit')).toEqual(['held']);
});
