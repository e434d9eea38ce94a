import { doubtsOf, latestOf } from '../../lib/model/object';
import type { MockApi } from '../support/mock-api';
import { startRig } from '../support/rig';

export const MINUTE = 60_000;
export const DAY = 86_400_000;

const stops = [];
afterEach(() => Promise.all(stops.splice(0).map((stop) => stop())));

/** Serves a mock on loopback until the test ends. */
export async function serve(api: MockApi): Promise<string> {
  const server = await api.listen();
  stops.push(server.close);
  return server.url;
}

/** A rig whose one handler records what it is given, and whose waits move the clock and take no time. */
export async function startRecording(
  sources,
  { modules = {}, config = {}, on = ['*'], baseDir = undefined, knowsUrl = true } = {},
) {
  const handled = [];
  const rig = await startRig(
    { sources, destinations: { record: { handler: './record.ts', on } }, ...config },
    { modules: { './record.ts': async (event) => void handled.push(event), ...modules }, baseDir, knowsUrl },
  );
  stops.push(rig.stop);

  const { clock } = rig.setup.runtime;
  const { sleep } = clock;
  // A sleep with a signal is a timeout, which must not fire at once.
  clock.sleep = async (ms, signal) => (signal ? sleep(ms, signal) : rig.advance(ms));

  return {
    ...rig,
    handled,
    ids: () => handled.map(({ id }) => id).sort(),
    poll: async (source, options = {}, timeoutMs = 300_000) =>
      (await rig.reconcile({ task: 'poll', source, ...options }, timeoutMs)).polls[0],
    polls: async (timeoutMs = 300_000) => (await rig.reconcile({ task: 'polls' }, timeoutMs)).polls,
    metric: (name) => rig.logs.reduce((sum, { metrics }) => sum + (metrics?.[name] ?? 0), 0),
    /** Sends each webhook, and processes it before the next. */
    async deliver(source, ...requests) {
      for (const request of requests) {
        expect((await rig.send(source, request)).status).toBeLessThan(300);
        await rig.process();
      }
    },
    async object(source, objectId) {
      const { object, state } = await rig.store.objects.read(source, objectId);
      const { version, deleted } = latestOf(object);
      return { state, deleted, version: version.text, revision: object.revision, doubts: doubtsOf(object) };
    },
  };
}

/** The same, with one source whose API is a mock on the rig's clock. */
export async function startWithApi(api, name, source, options = {}) {
  const reconcile = { baseUrl: await serve(api), ...source.reconcile };
  const rig = await startRecording({ [name]: { provider: name, ...source, reconcile } }, options);
  api.now = rig.now;
  await rig.setApiKey(name, api.apiKey ?? api.token);
  return rig;
}

/** For tests that count a poll's calls: it makes none about its endpoint. */
export function startWithList(api, name, source, options = {}) {
  return startWithApi(api, name, source, { ...options, knowsUrl: false });
}

export const billing = {
  signature: { header: 'x-signature', algorithm: 'hmac-sha256', encoding: 'hex', content: '{raw}' },
  eventId: '{body.event}',
  type: '{body.type}',
  object: { id: '{body.id}', version: '{body.version}', order: 'sequence' },
};

export const billingEvent = (version, more = {}) => ({
  body: { event: `e${version}`, type: 'invoice.updated', id: 'inv', version, ...more },
});
