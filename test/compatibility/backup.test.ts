// A backup file of the events' scenario, restored into an empty inbox.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { backUp, restore } from '../move/two-inboxes';
import { makeProject } from '../support/cli';
import * as events from './features/events';
import { describeRecorded } from './recorded';
import { setSecrets } from './rigs';
import { expectSameShown, shownBy } from './shown';

async function record() {
  const rig = await events.start({ isRecording: true });
  await events.play(rig);
  const file = readFileSync(await backUp(rig)).toString('base64');
  const atMs = rig.now();
  return { file, atMs, shown: await shownBy(await open({ file, atMs })) };
}

async function open({ file, atMs }) {
  const { dir } = makeProject({ 'inbox.jsonl.gz': Buffer.from(file, 'base64') });
  const rig = await events.start({});
  rig.setClock(atMs);
  await restore(await setSecrets(rig), path.join(dir, 'inbox.jsonl.gz'));
  return rig;
}

describeRecorded('backup', { record, first: 2 }, (fixture) => {
  test('is restored whole', async () => expectSameShown(await shownBy(await open(fixture)), fixture.shown));

  describe('afterwards', () => events.check(() => open(fixture)));
});
