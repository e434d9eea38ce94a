// An endpoint that takes each object's events in order: one object waits behind a retry, and one has moved on.
import { planReplay } from '../../../lib/operations/replay';
import { HOUR, invoice } from '../../support/billing';
import { startEndpoint } from '../../support/endpoint';
import { setSecrets, startWithoutSecrets, take } from '../rigs';

const update = (object, version) =>
  invoice(`${object}-${version}`, { type: 'invoice.updated', invoice_id: object, version });

export async function start({ isRecording = false }) {
  const taken = [];
  const { url } = await startEndpoint((response, { body }) => {
    const { event_id: id } = JSON.parse(body);
    if (isRecording && id === 'waiting-1') return response.writeHead(503).end('down for repairs');
    taken.push(id);
    response.end();
  });
  return Object.assign(await startWithoutSecrets({ app: { http: url, retry: ['1h'] } }), { taken });
}

export async function play(rig) {
  await setSecrets(rig);
  await rig.setDestinationSecret('app', `whsec_${btoa('the secret of app')}`);
  await take(
    rig,
    ...[5, 4, 2].map((version) => update('ahead', version)),
    ...[1, 2, 3].map((version) => update('waiting', version)),
  );
  await (await planReplay(rig.inbox, { source: 'billing', id: 'ahead-4' })).apply();
}

export function check(open) {
  let rig;
  beforeAll(async () => {
    rig = await open();
  });

  test('an update that is older than the accepted one is skipped, unless it was replayed', async () => {
    await take(rig, update('ahead', 3));

    expect((await rig.show('ahead-3')).destinations.app).toMatchObject({ status: 'skipped', skippedFor: 'ahead-5' });
    expect(rig.taken.splice(0)).toEqual(['ahead-4']);
  });

  test('a new event joins the end of the line, and each is sent once', async () => {
    await take(rig, update('waiting', 4));
    await rig.after(2 * HOUR);

    expect(rig.taken).toEqual(['waiting-1', 'waiting-2', 'waiting-3', 'waiting-4']);
  });
}
