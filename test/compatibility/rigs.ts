// Rigs whose secrets come only from the scenario or the fixture, so that a change to their names fails.
import { startBilling } from '../support/billing';

export const SECRET = 's3cret';

export async function startWithoutSecrets(destinations, options = {}) {
  const rig = await startBilling(destinations, { ...options, secrets: false });
  for (const name of Object.keys(rig.config.sources)) rig.signingKeys[name] = SECRET;
  return rig;
}

export async function setSecrets(rig) {
  for (const name of Object.keys(rig.config.sources)) await rig.setSecret(name, SECRET);
  return rig;
}

/** Delivers each to the billing source, and gives it its first attempt. */
export async function take(rig, ...payloads) {
  for (const payload of payloads) {
    expect(await rig.deliver(payload)).toBe(200);
    await rig.process();
  }
}

/** A walk resumes only under the same settings, so the address cannot hold a fresh port. This one is closed. */
export const API_URL = 'http://127.0.0.1:9';

export function withInstantWaits(rig) {
  const { clock } = rig.setup.runtime;
  const { sleep } = clock;
  // A sleep with a signal is a timeout, which must not fire at once.
  clock.sleep = async (ms, signal) => (signal ? sleep(ms, signal) : rig.advance(ms));
  return rig;
}

/** Gives the rig a provider's API on its own clock, and waits that take no time. */
export function withApi(rig, api) {
  const { runtime } = withInstantWaits(rig).setup;
  runtime.fetch = (url, init) => (String(url).startsWith(`${API_URL}/`) ? api.fetch : fetch)(url, init);
  api.now = rig.now;
  const poll = async (source, options = {}) => (await rig.reconcile({ task: 'poll', source, ...options })).polls[0];
  return Object.assign(rig, { api, poll });
}
