// A PostgreSQL mirror is filled by `backfill` under `dev`, while the provider goes on changing.
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { queryDatabase } from '../../lib/operations/query-database';
import { BIN, cli, makeProject, start, startDev, until } from './cli';
import { StripeApi } from './stripe-api';
import { STRIPE_KINDS } from './stripe-kinds';
import { stripeHeaders } from './stripe-signature';

const KINDS = ['customer', 'invoice', 'subscription', 'charge', 'product'];
const SECRET = 'whsec_backfill';
const MAX_WAIT_MS = 20 * 60_000;
/** On a terminal, progress is shown at once. */
const ON_TERMINAL = 'data:text/javascript,process.stderr.isTTY=true';

export function configFor(baseUrl: string) {
  return {
    secrets: { db: {} },
    sources: { stripe: { provider: 'stripe', reconcile: { every: '15m', baseUrl } } },
    destinations: { copy: { mirror: 'stripe_objects', postgres: 'db' } },
  };
}

/** The mock, with what a mirror of it should hold. */
export class BusyStripe extends StripeApi {
  readonly expected = new Map<string, { object: string; id: string }>();
  private readonly unchanged: string[] = [];
  private changes = 0;

  constructor(objects: number) {
    super();
    for (let index = 0; index < objects; index++)
      this.unchanged.push(
        this.noted(this.change({ kind: KINDS[index % KINDS.length], isSilent: true }).webhook.body).id,
      );
  }

  /** The webhook of an update, a creation or a deletion. None meets an object twice, so no two tie within a second. */
  nextChange(): string {
    const count = ++this.changes;
    const note = `change ${count}`;
    if (count % 3 === 0 || this.unchanged.length === 0) {
      const kind = KINDS[count % 4];
      const { prefix, type, fields } = STRIPE_KINDS[kind];
      const object = { id: `${prefix}_new${count}`, object: kind, created: Math.floor(this.now() / 1000), ...fields };
      const body = JSON.stringify(
        this.emit(type.replace('updated', kind === 'charge' ? 'succeeded' : 'created'), object),
      );
      this.noted(body);
      return body;
    }
    // A stride that reaches both listed objects and those still to come.
    const [id] = this.unchanged.splice((count * 7919) % this.unchanged.length, 1);
    const object = this.expected.get(id);
    if (count % 2 === 0 && ['customer', 'invoice'].includes(object.object)) {
      const body = JSON.stringify(this.emit(`${object.object}.deleted`, object));
      this.remove(id);
      this.expected.delete(id);
      return body;
    }
    const { body } = this.change({ id, note }).webhook;
    this.noted(body);
    return body;
  }

  private noted(body: string) {
    const { object } = JSON.parse(body).data;
    this.expected.set(object.id, object);
    return object;
  }
}

async function liveRows(url: string) {
  const { rows } = await queryDatabase(url, 'select id, state from stripe_objects where not deleted');
  return Object.fromEntries(rows.map(({ id, state }) => [id, state]));
}

export async function startMirroring(stripe: BusyStripe, baseUrl: string) {
  const { dir } = makeProject({ 'webhooks.config.json': configFor(baseUrl) });
  const dev = await startDev(dir);
  const [status, schema] = await Promise.all([
    dev.json('status'),
    cli(['postgres', 'schema'], { cwd: dir }),
    dev.local(['secrets', 'set', 'stripe'], SECRET),
    dev.local(['secrets', 'set', 'stripe', '--api'], stripe.apiKey),
  ]);
  const database = status.endpoints.postgres.db;
  await queryDatabase(database, schema.stdout);
  return { dir, dev, database };
}

/** Kills the CLI midway and runs it again, with a tenth of the webhooks dropped. The table must end equal to the mock. */
export async function fillMirror(stripe: BusyStripe, { dir, dev, database }, changeEveryMs: number) {
  const objects = stripe.expected.size;
  const sent = { delivered: 0, dropped: 0, deletions: 0 };
  let isOver = false;
  async function sendWebhooks(): Promise<void> {
    for (let count = 1; !isOver || count <= 20; count++, await setTimeout(changeEveryMs)) {
      const body = stripe.nextChange();
      if (JSON.parse(body).type.endsWith('.deleted')) sent.deletions++;
      sent[count % 10 === 0 ? 'dropped' : 'delivered']++;
      if (count % 10 === 0) continue;
      const request = { method: 'POST', headers: stripeHeaders(SECRET, body, Date.now()), body };
      expect((await fetch(`${dev.url}/webhooks/stripe`, request)).status).toBe(200);
    }
  }

  async function backfillTwice() {
    // The third of five kinds is held back until the second run shows its progress, so that the kill comes midway.
    let [isReached, isHeld] = [false, true];
    stripe.intercept = async ({ url }) => {
      if (url.pathname !== '/v1/subscriptions') return undefined;
      isReached = true;
      await until(() => !isHeld);
    };
    const backfill = () => start(['--import', ON_TERMINAL, BIN, 'backfill', 'stripe', '--local', '--yes'], dir);
    const killed = backfill();
    await until(() => isReached || killed.child.exitCode !== null, MAX_WAIT_MS);
    expect([killed.child.exitCode, killed.output]).toEqual([null, expect.any(String)]);
    await killed.stop('SIGKILL');

    const again = backfill();
    const closed = once(again.child, 'close');
    await until(() => /\d objects listed(?! since)/.test(again.output));
    isHeld = false;
    expect([(await closed)[0], again.output]).toEqual([0, expect.stringContaining('This goes on after')]);
    return Number(/Listed ([\d,]+) objects\./.exec(again.output)?.[1].replace(',', ''));
  }

  const startMs = Date.now();
  const [listed] = await Promise.all([
    backfillTwice().finally(() => {
      isOver = true;
    }),
    sendWebhooks(),
  ]);
  const tookMs = Date.now() - startMs;
  expect(listed).toBeGreaterThanOrEqual(objects - sent.deletions);

  const { recovered } = await dev.json('reconcile', 'stripe');
  await until(async () => (await dev.json('status')).unfinished === 0);

  expect(await liveRows(database)).toEqual(Object.fromEntries(stripe.expected));
  expect(sent.deletions).toBeGreaterThan(0);
  expect(recovered).toBeGreaterThan(0);
  return { listed, tookMs, recovered, ...sent };
}
