// Each case goes through the pipeline in every arrival order. `n` gives each order objects and events of its own.
import { openInbox } from '../../lib/operations/inbox';
import { getObject } from '../../lib/operations/objects';
import { objectTimeline } from '../../lib/operations/timeline';
import { permutations } from '../support/permutations';
import { startRecordingRig } from '../support/recording-rig';

const at = (second) => `2026-05-01T10:00:0${second}Z`;
const SECOND = 1_777_629_600;

const github = (event, body) => ({ headers: { 'x-github-event': event }, body });
const job = (id, status, times) => github('workflow_job', { action: status, workflow_job: { id, status, ...times } });
const check = (id, slug, action, status, times) =>
  github('check_run', { action, check_run: { id, app: { slug }, status, ...times } });
const stripe = (id, type, object, { previous, ...rest } = {}) => ({
  body: { id, type, created: SECOND, livemode: true, data: { object, previous_attributes: previous }, ...rest },
});
const square = (event_id, type, second, data) => ({
  body: { merchant_id: 'M', event_id, type, created_at: at(second), data },
});
const shopify = (topic, body, triggeredAt?) => ({
  // An empty header keeps the sample's away.
  headers: { 'x-shopify-topic': topic, 'x-shopify-shop-domain': '', 'x-shopify-triggered-at': triggeredAt ?? '' },
  body,
});
const gitlab = (object_kind, object_attributes, rest = {}) => ({ body: { object_kind, object_attributes, ...rest } });
const whatsapp = (field, value, time?) => ({ body: { entry: [{ id: 'W', time, changes: [{ field, value }] }] } });
const woo = (topic, body) => ({ headers: { 'x-wc-webhook-topic': topic }, body });
const wooOrder = (id, status, second) => ({ id, status, date_modified_gmt: at(second).slice(0, -1) });

const TIE = { doubts: [{ kind: 'tie' }] };

/** A preset, what happens, and for each `n`: the requests, an object's id and how it ends. */
const CASES = [
  ...[{ started_at: at(5) }, { started_at: at(4) }].map((start) => [
    'github',
    `a job skipped at :04, with the start ${start.started_at}, is completed though it was queued at :05`,
    (n) => [
      [job(n, 'queued', { started_at: at(5) }), job(n, 'completed', { ...start, completed_at: at(4) })],
      `workflow_job:${n}`,
      { state: { status: 'completed' }, version: at(4) },
    ],
  ]),
  [
    'github',
    "a skipped job's check run is completed",
    (n) => [
      [
        check(n, 'github-actions', 'created', 'queued', { started_at: at(5) }),
        check(n, 'github-actions', 'completed', 'completed', { started_at: at(5), completed_at: at(4) }),
      ],
      `check_run:${n}`,
      { state: { status: 'completed' } },
    ],
  ],
  [
    'github',
    "another app's check run can start again",
    (n) => [
      [
        check(n, 'lint', 'completed', 'completed', { completed_at: at(4) }),
        check(n, 'lint', 'requested_action', 'in_progress', { started_at: at(5) }),
      ],
      `check_run:${n}`,
      { state: { status: 'in_progress' } },
    ],
  ],
  ...[
    ['issues', 'issue'],
    ['discussion', 'discussion'],
  ].map(([event, key]) => [
    'github',
    `${event}.transferred leaves a tombstone`,
    (n) => [
      ['edited', 'transferred'].map((action) => github(event, { action, [key]: { id: n, updated_at: at(1) } })),
      `${key}:${n}`,
      { deleted: true },
    ],
  ]),
  [
    'github',
    "a commit's statuses of one second follow their ids",
    (n) => [
      ['pending', 'success'].map((state, id) =>
        github('status', { id, state, sha: 'abc', context: 'ci', updated_at: at(1), repository: { id: n } }),
      ),
      `commit_status:${n}/abc/ci`,
      { state: { state: 'success' } },
    ],
  ],
  [
    'github',
    'an alert is told by its repository and number',
    (n) => [
      ['open', 'fixed'].map((state, second) =>
        github('dependabot_alert', {
          action: second ? 'fixed' : 'created',
          alert: { number: 1, state, updated_at: at(second) },
          repository: { id: n },
        }),
      ),
      `dependabot_alert:${n}/1`,
      { state: { state: 'fixed' } },
    ],
  ],
  ...[0, 1].map((step) => [
    'square',
    `a booking's versions, ${step} s apart, are one object`,
    (n) => [
      [0, 1].map((version) =>
        square(`${n}-${9 - version}`, 'booking.updated', version * step, {
          type: 'booking',
          id: `b${n}:${version}`,
          object: { booking: { id: `b${n}`, version } },
        }),
      ),
      `M:booking:b${n}`,
      { state: { data: { id: `b${n}:1` } } },
    ],
  ]),
  [
    'square',
    'a dispute stays when its evidence is deleted',
    (n) => [
      ['dispute.created', 'dispute.evidence.deleted', 'dispute.evidence.created'].map((type, version) =>
        square(`${n}-${version}`, type, 1, { type: 'dispute', id: n, object: { dispute: { version } } }),
      ),
      `M:dispute:${n}`,
      { state: { type: 'dispute.evidence.created' } },
    ],
  ],
  [
    'square',
    "an order's creation and update are one object",
    (n) => [
      ['created', 'updated'].map((verb, second) =>
        square(`${n}-${verb}`, `order.${verb}`, second, { type: `order_${verb}`, id: n }),
      ),
      `M:order_updated:${n}`,
      { state: { type: 'order.updated' } },
    ],
  ],
  ...['product', 'coupon', 'plan'].map((object) => [
    'stripe',
    `a live ${object} outlives its test twin`,
    (n) => [
      [
        stripe(`${n}a`, `${object}.updated`, { id: n, object, name: 'live' }),
        stripe(`${n}b`, `${object}.deleted`, { id: n, object }, { livemode: false, created: SECOND + 1 }),
      ],
      `${object}:${n}`,
      { state: { name: 'live' } },
      { [`test.${object}:${n}`]: { deleted: true } },
    ],
  ]),
  [
    'stripe',
    'a coupon deleted, made again and changed within a second is in doubt',
    (n) => [
      ['deleted', 'created', 'updated'].map((verb) => stripe(n + verb, `coupon.${verb}`, { id: n, object: 'coupon' })),
      `coupon:${n}`,
      { deleted: true, doubts: [{ kind: 'tie', events: [`${n}created`, `${n}deleted`] }] },
    ],
  ],
  [
    'stripe',
    'a customer, whose id is never given again, is deleted in the second of its creation',
    (n) => [
      ['created', 'deleted'].map((verb) => stripe(n + verb, `customer.${verb}`, { id: n, object: 'customer' })),
      `customer:${n}`,
      { deleted: true },
    ],
  ],
  ...[
    ['invoice', 'paid', 'open'],
    ['refund', 'succeeded', 'requires_action'],
    ['subscription', 'past_due', 'active'],
  ].map(([object, from, to]) => [
    'stripe',
    `${object}: an update from ${from} back to ${to}, within a second, is in doubt`,
    (n) => [
      [
        stripe(`${n}b`, `${object}.updated`, { id: n, object, status: from }),
        stripe(`${n}a`, `${object}.updated`, { id: n, object, status: to }, { previous: { status: from } }),
      ],
      `${object}:${n}`,
      TIE,
    ],
  ]),
  ...[
    ['created', 'closed'],
    ['updated', 'updated'],
    ['funds_withdrawn', 'created'],
  ].map((verbs) => [
    'stripe',
    `a dispute that needs a response (${verbs[0]}) and is prevented (${verbs[1]}) in one second is prevented`,
    (n) => [
      ['needs_response', 'prevented'].map((status, index) =>
        stripe(n + status, `charge.dispute.${verbs[index]}`, { id: n, object: 'dispute', status }),
      ),
      `dispute:${n}`,
      { state: { status: 'prevented' } },
    ],
  ]),
  [
    'shopify',
    'of updates with one updated_at, the one triggered last wins',
    (n) => [
      [1, 2, 3].map((title) =>
        shopify('products/update', { id: n, title, updated_at: at(1) }, `2026-05-01T10:00:01.00000000${title}Z`),
      ),
      `product:${n}`,
      { state: { title: 3 } },
    ],
  ],
  [
    'shopify',
    'an update that does not say when it was triggered leaves a doubt',
    (n) => [
      [undefined, at(1), at(2)].map((time, title) =>
        shopify('products/update', { id: n, title, updated_at: at(1) }, time),
      ),
      `product:${n}`,
      { state: { title: 2 }, ...TIE },
    ],
  ],
  [
    'shopify',
    'an inventory level that is connected again within a second is there',
    (n) => [
      ['disconnect', 'connect'].map((verb, tenth) =>
        shopify(
          `inventory_levels/${verb}`,
          { inventory_item_id: n, location_id: 7, ...(tenth && { available: 3, updated_at: at(1) }) },
          `2026-05-01T10:00:01.${tenth + 1}Z`,
        ),
      ),
      `inventory_level:${n}/7`,
      { state: { available: 3 } },
    ],
  ],
  ...['gitlab', 'gitlab-signed'].map((preset) => [
    preset,
    'an issue closed as a work item stays closed',
    (n) => [
      [
        gitlab('issue', { id: n, state: 'opened', updated_at: '2026-05-01 10:00:01 UTC' }),
        gitlab('work_item', { id: n, state: 'closed', updated_at: '2026-05-01 10:00:02 UTC' }),
      ],
      `issue:${n}`,
      { state: { state: 'closed' } },
    ],
  ]),
  [
    'gitlab',
    'a job ends as it finished',
    (n) => [
      ['running', 'success'].map((build_status) => gitlab('build', undefined, { build_id: n, build_status })),
      `job:${n}`,
      { version: 'success' },
    ],
  ],
  [
    'gitlab',
    'a deleted milestone is a tombstone',
    (n) => [
      ['close', 'delete'].map((action) => gitlab('milestone', { id: n, updated_at: at(1) }, { action })),
      `milestone:${n}`,
      { deleted: true },
    ],
  ],
  [
    'whatsapp',
    'played follows read',
    (n) => [
      ['read', 'played'].map((status) => whatsapp('messages', { statuses: [{ id: n, status }] })),
      `W:message:${n}`,
      { version: 'played' },
    ],
  ],
  [
    'whatsapp',
    'a template has its last status',
    (n) => [
      ['APPROVED', 'PAUSED'].map((event, step) =>
        whatsapp('message_template_status_update', { message_template_id: n, event }, SECOND + step),
      ),
      `W:template_status:${n}`,
      { state: { event: 'PAUSED' } },
    ],
  ],
  ...[0, 1].map((step) => [
    'woocommerce',
    `an order completed ${step} s after it was processing is completed`,
    (n) => [
      [woo('order.updated', wooOrder(n, 'processing', 1)), woo('order.updated', wooOrder(n, 'completed', 1 + step))],
      `order:${n}`,
      { state: { status: 'completed' } },
    ],
  ]),
  [
    'woocommerce',
    'a deletion, which has only an id, outranks the updates before it',
    (n) => [
      [woo('order.updated', wooOrder(n, 'completed', 1)), woo('order.deleted', { id: n })],
      `order:${n}`,
      { deleted: true },
    ],
  ],
];

let rig;
let handled;
let count = 100;
beforeAll(async () => {
  const sources = Object.fromEntries(CASES.map(([provider]) => [provider, { provider, testEvents: true }]));
  ({ rig, handled } = await startRecordingRig(sources));
});

async function deliver(source, request) {
  expect((await rig.send(source, request)).status).toBe(200);
  await rig.process();
}
const objectOf = (source, id) => getObject(openInbox(rig.connection), source, id);

test.each(CASES)('%s: %s', async (source, _, story) => {
  for (const order of permutations([...story('0')[0].keys()])) {
    const [requests, id, expected, others = {}] = story(String(count++));
    const from = handled.length;
    for (const index of order) await deliver(source, requests[index]);

    expect(handled.slice(from).filter(({ object }) => object)).toHaveLength(requests.length);
    const timeline = await objectTimeline(openInbox(rig.connection), source, id, 10);
    expect(timeline).toHaveLength(requests.length - Object.keys(others).length);
    for (const [objectId, end] of Object.entries({ [id]: expected, ...others })) {
      const ended = { order, ...(await objectOf(source, objectId)) };
      expect(ended).toMatchObject({ order, id: objectId, deleted: false, doubts: [], ...end });
    }
  }
});

test('woocommerce: an order restored after its deletion is back, and in doubt if the deletion comes last', async () => {
  const restored = (id) => woo('order.restored', { id, date_modified_gmt: new Date(rig.now()).toISOString() });
  await deliver('woocommerce', woo('order.deleted', { id: 1 }));
  rig.advance(5_000);
  await deliver('woocommerce', restored(1));
  await deliver('woocommerce', restored(2));
  rig.advance(5_000);
  await deliver('woocommerce', woo('order.deleted', { id: 2 }));

  expect(await objectOf('woocommerce', 'order:1')).toMatchObject({ deleted: false, doubts: [] });
  expect(await objectOf('woocommerce', 'order:2')).toMatchObject({ deleted: true, ...TIE });
});

test('github: jobs that were stored by their times alone still move on, and do not go back', async () => {
  const store = (id, status, rank) => {
    const version = { order: 'time', text: at(5), value: BigInt(Date.parse(at(5))) * 1_000_000n };
    const sighting = { source: 'github', objectId: `workflow_job:${id}`, eventId: 'old', receivedAtMs: rig.now() };
    return rig.store.objects.apply({ ...sighting, ref: { id, version, rank, deleted: false }, state: { status } });
  };
  await store('1', 'queued', 1);
  await store('2', 'completed', 3);
  await deliver('github', job(1, 'completed', { completed_at: at(4) }));
  await deliver('github', job(2, 'in_progress', { started_at: at(4) }));

  for (const id of [1, 2])
    expect((await objectOf('github', `workflow_job:${id}`)).state).toMatchObject({ status: 'completed' });
});
