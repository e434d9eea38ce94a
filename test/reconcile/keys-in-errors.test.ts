import { openInbox } from '../../lib/operations/inbox';
import { inboxStatus } from '../../lib/operations/status';
import { billing, billingEvent, DAY, startRecording } from './harness';

test.each([
  ['is not the JSON that a module expects', '{"key": hunter2}', (key) => JSON.parse(key)],
  ['is no header value', 'hunter2\nhunter2', (key) => new Headers({ authorization: key })],
])('an API key that %s is in no error', async (_, apiKey, use) => {
  const modules = {
    './refetch.ts': ({ apiKey }) => use(apiKey),
    './poll.ts': async function* ({ apiKey }) {
      yield use(apiKey);
    },
  };
  const source = {
    provider: billing,
    refetch: { when: 'always', module: './refetch.ts' },
    reconcile: { module: './poll.ts' },
  };
  const rig = await startRecording({ billing: source }, { modules });
  await rig.setApiKey('billing', apiKey);

  const polled = await rig.poll('billing', { sinceMs: rig.now() - DAY });
  await rig.deliver('billing', billingEvent(1));

  const shown = [
    polled,
    (await rig.store.events.get('billing', 'e1')).runs,
    await inboxStatus(openInbox(rig.connection)),
  ];
  expect(JSON.stringify([shown, rig.logs])).not.toContain('hunter2');
  for (const one of shown) expect(JSON.stringify(one)).toMatch(/not valid JSON|invalid header value/);
});
