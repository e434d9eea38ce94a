import type { Mutation } from '../mutation';

const ROUTE_ORDER = 'test/forward/order.test.ts';

export const ROUTES: readonly Mutation[] = [
  {
    name: 'no-wait',
    mistake: "Send a route an object's next event while an earlier one waits for its retry",
    repair: 'Send only the first in the line.',
    edits: [
      {
        file: 'lib/process/lining-up.ts',
        replace: 'if (head && head.key !== event.key)',
        by: 'if (head && !event.key)',
      },
    ],
    breaks: ['route-keeps-order', 'line-moves-on'],
    stories: ['route-refuses-once'],
    test: { file: ROUTE_ORDER, name: "one object's wait holds up no other object and no other destination, and shows" },
  },
  {
    name: 'stale-update-sent',
    mistake: 'Send a route an update that is older than what it has accepted',
    repair: 'Skip it.',
    edits: [{ file: 'lib/process/lining-up.ts', replace: 'if (overtaker !== undefined)', by: "if (overtaker === '')" }],
    breaks: ['route-never-rolls-back'],
    stories: ['route-gets-a-late-update'],
    test: {
      file: ROUTE_ORDER,
      name: 'a death ends the wait, and a redrive then skips the old update and sends the old fact',
    },
  },
  {
    name: 'stale-fact-skipped',
    mistake: 'Skip every event that is older than what the route has accepted',
    repair: 'Skip only the types that say "updated".',
    edits: [
      {
        file: 'lib/model/line.ts',
        replace: 'return type === REFRESHED_TYPE ||',
        by: 'return type !== REFRESHED_TYPE ||',
      },
    ],
    breaks: ['route-skips-only-updates'],
    stories: ['route-gets-a-late-update'],
    test: { file: ROUTE_ORDER, name: "a rule's `updated` says which types may be skipped" },
  },
  {
    name: 'no-quiet',
    mistake: "Send an object's next event while the route may still be at work on a call that timed out",
    repair: 'Wait for as long again as the timeout.',
    edits: [{ file: 'lib/model/line.ts', replace: 'atMs + 2 * timeoutMs', by: 'atMs' }],
    breaks: ['route-never-rolls-back'],
    stories: ['route-works-on-after-a-timeout'],
  },
  {
    name: 'line-joined-late',
    mistake: 'Give an event its place in the line only when it is about to be sent',
    repair: 'Join before its object sees it, so that a pause keeps the order.',
    edits: [
      {
        file: 'lib/process/lining-up.ts',
        replace: 'if (hasReachedObject(event)) return;',
        by: 'if (hasReachedObject(event) || event.key) return;',
      },
    ],
    breaks: ['route-keeps-order'],
    stories: ['route-after-a-pause'],
  },
  {
    name: 'expired-success-forgotten',
    mistake: 'Forget what a route has accepted, if the event expires before the line hears of it',
    repair: "Keep the first member's version in the line.",
    edits: [{ file: 'lib/order/membership.ts', replace: ': line.first;', by: ': undefined;' }],
    breaks: ['route-never-rolls-back'],
    stories: ['route-after-an-unseen-success'],
  },
  {
    name: 'arrivals-spend-retries',
    mistake: 'Count the attempts that later events bring forward',
    repair: 'Leave the list of retries as it was.',
    edits: [
      {
        file: 'lib/model/run.ts',
        replace: "kind !== 'permanent' && plannedAtMs > nowMs",
        by: "kind !== 'permanent' && plannedAtMs < 0",
      },
    ],
    breaks: ['arrivals-spend-nothing'],
    stories: ['route-with-a-long-line'],
    test: {
      file: ROUTE_ORDER,
      name: 'arrivals bring the retry forward without using up its list, and never before Retry-After',
    },
  },
  {
    name: 'signed-as-received',
    mistake: 'Sign a call to a route with the time of receipt',
    repair: 'Sign each attempt afresh.',
    edits: [
      {
        file: 'lib/destinations/http-request.ts',
        replace: 'signingKeys, nowMs });',
        by: 'signingKeys, nowMs: Date.parse(call.event.receivedAt) });',
      },
    ],
    breaks: ['route-can-verify'],
    stories: ['route-after-a-pause'],
  },
  {
    name: 'own-events-to-route',
    mistake: "Send a route the inbox's own events in the provider's name",
    repair: 'Send it only what the provider sent.',
    edits: [
      { file: 'lib/intake/routing.ts', replace: '!(destination.signsAsProvider && isOwnEvent(event)) &&', by: '' },
      {
        file: 'lib/process/run-destination.ts',
        replace: 'signsAsProvider && isOwnEvent(event) ?',
        by: 'signsAsProvider && !event.id ?',
      },
    ],
    breaks: ['route-gets-only-webhooks'],
    stories: ['backfill-meets-a-webhook'],
  },
  {
    name: 'every-update-skipped',
    mistake: 'Skip an update once the route has accepted any',
    repair: 'Skip only one that is older.',
    edits: [
      {
        file: 'lib/order/overtaken.ts',
        replace: 'updated && isNewer(updated, reportOf(event), object?.forgottenAtMs)',
        by: 'updated',
      },
    ],
    breaks: ['route-ends-newest'],
    stories: ['route-works-on-after-a-timeout'],
  },
];
