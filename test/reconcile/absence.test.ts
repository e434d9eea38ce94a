// A 404 is also what a key gets for an object that it may not see.
import { GithubApi } from '../support/github-api';
import { json } from '../support/mock-api';
import { StripeApi, stripeError } from '../support/stripe-api';
import { DAY, MINUTE, startWithApi } from './harness';

/** Delivers an event, and tells what came of its object: `deleted`, `live`, or the error that kept its handler waiting. */
async function outcomeOf(rig, source, objectId, request) {
  const [handled, logged] = [rig.handled.length, rig.logs.length];
  await rig.deliver(source, request);
  const { deleted } = await rig.object(source, objectId);
  if (rig.handled.length > handled) return deleted ? 'deleted' : 'live';
  expect(deleted).toBe(false);
  return rig.logs.slice(logged).find(({ message }) => message === 'attempt-failed').detail;
}

describe('Stripe', () => {
  const invoice = (id, more = {}) => ({ id, object: 'invoice', status: 'draft', ...more });

  test('an object is deleted only for a key that sees its account', async () => {
    const api = new StripeApi();
    const rig = await startWithApi(api, 'stripe', { refetch: 'always', testEvents: true });
    const otherAccount = new StripeApi(rig.now);
    const outcome = (object, options = {}, owner = api) => {
      const body = owner.emit('invoice.updated', object, { id: `evt_${object.id}`, ...options });
      owner.removeObject(object, options.account);
      return outcomeOf(rig, 'stripe', `${options.account ? `${options.account}:` : ''}invoice:${object.id}`, { body });
    };

    expect(await outcome(invoice('own'))).toBe('deleted');
    expect(await outcome(invoice('foreign', { customer: 'cus_x' }), {}, otherAccount)).toMatch(
      /answered 404.*another account.*secrets set stripe --api/,
    );

    expect(await outcome(invoice('connected'), { account: 'acct_a' })).toBe('deleted');
    api.disconnected.add('acct_b');
    expect(await outcome(invoice('left'), { account: 'acct_b' })).toContain('answered 403');
    expect(await outcome(invoice('live', { livemode: true }), { account: 'acct_a', livemode: true })).toContain(
      'different modes',
    );

    // Stripe has forgotten these events.
    const atMs = rig.now() - 31 * DAY;
    api.setObject({ id: 'cus_1', object: 'customer', deleted: true });
    expect(await outcome(invoice('old', { customer: 'cus_1' }), { atMs })).toBe('deleted');
    expect(await outcome(invoice('orphan'), { atMs })).toContain('30 days');

    const meter = { id: 'mtr_1', object: 'meter' };
    const thin = api.emitThin('v1.billing.meter.updated', meter, '/v1/meters/mtr_1');
    api.removeObject(meter);
    expect(await outcomeOf(rig, 'stripe', 'meter:mtr_1', { body: thin })).toBe('deleted');

    api.intercept = ({ url }) => (url.pathname.includes('/events/') ? stripeError(403, 'Not permitted') : undefined);
    expect(await outcome(invoice('restricted'))).toContain('let it read Events');
    expect(await outcome(invoice('restricted-2', { customer: 'cus_1' }))).toBe('deleted');
    const deletion = otherAccount.emit('invoice.deleted', invoice('said'));
    expect(await outcomeOf(rig, 'stripe', 'invoice:said', { body: deletion })).toBe('deleted');
  });

  test.each([
    ["Stripe's own tenant", {}, true],
    ["a tenant of the source's choice", { tenant: '{body.data.object.on_behalf_of}' }, false],
  ])('with no event stored, and %s', async (_, source, isTenantProof) => {
    const api = new StripeApi();
    const rig = await startWithApi(api, 'stripe', { refetch: 'on-doubt', ...source }, { on: ['stripe:inbox.*'] });
    const atMs = rig.now();
    const connected = invoice('connected', { on_behalf_of: 'acct_a' });
    for (const [object, account] of [[invoice('plain')], [connected, 'acct_a']]) {
      for (const total of [1, 2]) {
        const body = api.emit('invoice.updated', { ...object, total }, { atMs, account });
        await rig.deliver('stripe', { body });
        await rig.store.table.delete((await rig.store.events.get('stripe', body.id)).key);
      }
      api.removeObject(object, account);
    }
    rig.advance(MINUTE);
    await rig.polls();
    await rig.process();

    expect(await rig.object('stripe', 'invoice:plain')).toMatchObject({ deleted: false, doubts: [{ kind: 'tie' }] });
    expect(rig.logs.find(({ objectId, detail }) => objectId === 'invoice:plain' && detail).detail).toContain('404');
    expect(await rig.object('stripe', 'acct_a:invoice:connected')).toMatchObject({ deleted: isTenantProof });
  });
});

test('GitHub: an object is deleted only for a token that sees its repository', async () => {
  const api = new GithubApi();
  const rig = await startWithApi(api, 'github', { refetch: 'always' });
  const state = (id, path) => ({ id, url: `https://api.github.com${path}`, updated_at: '2024-05-01T10:00:00Z' });
  const issue = (id, repository, action = 'edited') =>
    outcomeOf(rig, 'github', `issue:${id}`, {
      headers: { 'x-github-event': 'issues' },
      body: { action, issue: state(id, `/repos/acme/${repository}/issues/${id}`), repository: { id: 1 } },
    });
  const repository = (id, name, action = 'edited') =>
    outcomeOf(rig, 'github', `repository:${id}`, {
      headers: { 'x-github-event': 'repository' },
      body: { action, repository: state(id, `/repos/acme/${name}`) },
    });
  api.objects.set('/repos/acme/site', { id: 1 });
  api.objects.set('/repos/acme/taken', { id: 2 });
  api.objects.set('/repos/acme/taken/issues/4', { id: 400 });
  api.objects.set('/orgs/acme', { id: 9 });

  expect(await issue(1, 'site')).toBe('deleted');
  expect(await issue(2, 'private')).toMatch(/give the token access to acme\/private.*secrets set github --api/);
  expect(await issue(3, 'taken')).toContain('acme/taken is now another repository');
  expect(await issue(4, 'taken')).toContain('acme/taken is now another repository');
  expect(await issue(5, 'private', 'deleted')).toBe('deleted');

  expect(await repository(10, 'private')).toContain('give the token access to acme/private');
  expect(await repository(11, 'taken')).toContain('acme/taken is now another repository');
  expect(await repository(12, 'private', 'deleted')).toBe('deleted');

  api.intercept = () => json({ message: 'Issues are disabled for this repo' }, 410);
  expect(await issue(6, 'site')).toBe('live');
});
