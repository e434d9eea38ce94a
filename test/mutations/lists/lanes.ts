import type { Mutation } from '../mutation';

export const LANES: readonly Mutation[] = [
  {
    name: 'no-side-lane',
    mistake: 'Leave a destination that hangs in the main lane',
    repair: 'Move it to the side lane at its first timeout.',
    edits: [
      {
        file: 'lib/process/moves.ts',
        replace: 'if (!destination || destination.limits ||',
        by: 'if (name || !destination || destination.limits ||',
      },
    ],
    breaks: ['others-go-on'],
    stories: ['hang-fills-the-pool'],
  },
  {
    name: 'side-lane-unshared',
    mistake: 'Let one destination take the whole side lane',
    repair: 'Give each a few message groups.',
    edits: [{ file: 'lib/lanes/lanes.ts', replace: ': shareOf(this.workers);', by: ': 100 * shareOf(this.workers);' }],
    breaks: ['others-go-on'],
    stories: ['two-in-the-side-lane'],
  },
  {
    name: 'handler-runs-on',
    mistake: 'Use a process again while a handler still runs in it',
    repair: 'End the process once the failure is recorded.',
    edits: [{ file: 'lib/process/processor.ts', replace: 'runtime.endProcess();', by: '' }],
    breaks: ['no-leftover-handler'],
    stories: ['hang-fills-the-pool'],
  },
  {
    name: 'two-lanes-one-run',
    mistake: "Start a run that another lane's claim names",
    repair: 'Leave it to that worker.',
    edits: [
      {
        file: 'lib/model/next-step.ts',
        replace: 'claim.lane !== hold.lane &&',
        by: 'claim.lane !== hold.lane && !destination &&',
      },
    ],
    breaks: ['one-worker-per-run'],
    stories: ['lane-added-under-a-worker'],
  },
  {
    name: 'lane-overwrites-lane',
    mistake: "Write a lane's result over what other lanes have written since",
    repair: 'Make the change again on the event as it now is.',
    edits: [
      {
        file: 'lib/process/worker.ts',
        replace: 'this.changeTo({ ...turn, event }, edit, options)',
        by: 'this.changeTo({ ...turn, event: { ...event, runs: turn.event.runs } }, edit, options)',
      },
    ],
    breaks: ['success-is-final'],
    stories: ['lanes-meet-on-one-event'],
  },
  {
    name: 'merge-without-claim',
    mistake: 'Write again after a conflict, whoever holds the claim now',
    repair: 'Write again only while the claim is the same.',
    edits: [{ file: 'lib/store/progress.ts', replace: 'return isStillHeld ?', by: 'return isStillHeld || held ?' }],
    breaks: ['success-is-final'],
    stories: ['commit-without-reply'],
  },
  {
    name: 'claim-brings-token-back',
    mistake: 'Let a claim that arrives twice make an old write valid again',
    repair: 'Count the claims, and make each write conditional on the count too.',
    edits: [
      { file: 'lib/store/progress.ts', replace: 'event.claimCount === undefined ?', by: 'event.claimCount !== -1 ?' },
    ],
    breaks: ['success-is-final'],
    stories: ['claim-and-write-come-again'],
  },
  {
    name: 'busy-nudge-deleted',
    mistake: 'Delete a nudge whose event another worker holds',
    repair: 'Return it, so that its group stays held.',
    edits: [
      {
        file: 'lib/process/processor.ts',
        replace: "if ('busyUntilMs' in claimed) return whileBusy",
        by: "if ('busyUntilMs' in claimed) return key ? 'delete' : whileBusy",
      },
    ],
    breaks: ['object-in-one-worker'],
    stories: ['redelivered-under-its-claim'],
  },
  {
    name: 'wrong-group',
    mistake: 'Run a limited destination in whichever group its nudge came',
    repair: 'Send the nudge on to the group that config now gives it.',
    edits: [
      {
        file: 'lib/process/position.ts',
        replace: "assignment.lane === 'own' && isRightGroup ?",
        by: "assignment.lane === 'own' || isRightGroup ?",
      },
    ],
    breaks: ['concurrency-holds'],
    stories: ['concurrency-lowered'],
  },
  {
    name: 'endless-hops',
    mistake: 'Pass a nudge on for as long as workers disagree about its place',
    repair: 'Count the hops, and leave it to the sweep after a few.',
    edits: [{ file: 'lib/process/moves.ts', replace: 'if (hops > MAX_HOPS) return true;', by: '' }],
    breaks: ['chains-are-short'],
    stories: ['releases-disagree'],
  },
  {
    name: 'late-start',
    mistake: 'Start in a slot however late the worker is',
    repair: 'Look at the clock again, and take a new slot if that one has passed.',
    edits: [
      {
        file: 'lib/lanes/gate.ts',
        replace: 'if (clock.now() < atMs + toleranceMs) return undefined;',
        by: 'if (clock.now() > 0) return undefined;',
      },
    ],
    breaks: ['rate-holds'],
    stories: ['late-nudges-under-a-rate'],
  },
  {
    name: 'slot-used-twice',
    mistake: "Let a retry start in its first attempt's slot",
    repair: 'Clear the slot with each attempt.',
    edits: [{ file: 'lib/model/run.ts', replace: 'history, slot: undefined,', by: 'history,' }],
    breaks: ['rate-holds'],
    stories: ['retries-under-a-rate'],
  },
  {
    name: 'hold-ignored',
    mistake: 'Start in a slot that was reserved before the destination asked for a wait',
    repair: 'Read the hold just before the start.',
    edits: [{ file: 'lib/lanes/gate.ts', replace: 'if (newHold) return newHold;', by: '' }],
    breaks: ['wait-is-honoured'],
    stories: ['asked-to-wait'],
  },
  {
    name: 'held-taken-for-queued',
    mistake: "Keep a held event's time with the sweep after its resume",
    repair: 'Keep that time only for an event that was not held.',
    edits: [
      { file: 'lib/model/next-step.ts', replace: 'sweepAtMs === undefined || held ?', by: 'sweepAtMs === undefined ?' },
    ],
    breaks: ['others-go-on'],
    stories: ['resumed-beside-a-lane'],
  },
  {
    name: 'wait-spends-attempt',
    mistake: 'Count a wait for a rate as an attempt',
    repair: 'Store only its slot.',
    edits: [
      {
        file: 'lib/process/run-destination.ts',
        replace: '({ ...run, slot })',
        by: '({ ...run, slot, attempts: run.attempts + 1 })',
      },
    ],
    breaks: ['waiting-is-free'],
    stories: ['lane-removed'],
  },
  {
    name: 'lane-never-woken',
    mistake: 'Never switch a resting lane on again',
    repair: 'Give the lanes turns.',
    edits: [
      {
        file: 'lib/quota/lambda-account.ts',
        replace: 'to.isOff === isOff ? undefined : !to.isOff',
        by: 'to.isOff ? false : undefined',
      },
    ],
    breaks: ['events-end', 'queues-empty'],
    stories: ['lanes-take-turns'],
  },
  {
    name: 'main-lane-takes-turns',
    mistake: 'Let the main lane rest like any other',
    repair: 'Keep it out of the turns.',
    edits: [
      {
        file: 'lib/quota/fit-workers.ts',
        replace: 'if (suffix === undefined) return wish;',
        by: 'if (suffix === undefined) return { ...wish, lane: { isInUse: false, isResting: true } };',
      },
    ],
    breaks: ['main-lane-never-rests'],
    stories: ['lanes-take-turns'],
  },
  {
    name: 'no-room-for-ingest',
    mistake: 'Give the workers the whole quota',
    repair: 'Keep 40% of it free.',
    edits: [{ file: 'lib/quota/fit-workers.ts', replace: 'workersWithin(quota);', by: 'quota;' }],
    breaks: ['workers-fit-quota'],
    stories: ['lanes-take-turns'],
  },
  {
    name: 'workers-stay-lowered',
    mistake: 'Leave the triggers alone once all workers fit',
    repair: 'Remember that they were lowered.',
    edits: [{ file: 'lib/quota/fit-workers.ts', replace: ' && !known.isLowered', by: '' }],
    breaks: ['workers-come-back'],
    stories: ['lanes-take-turns'],
  },
  {
    name: 'stale-record-of-triggers',
    mistake: 'Let one sweep overwrite what another has noted of the resting lanes',
    repair: 'Write that record only if it is unchanged.',
    edits: [
      { file: 'lib/store/worker-limits.ts', replace: "{ condition: 'attribute_not_exists(#rev)' }", by: 'undefined' },
    ],
    breaks: ['workers-come-back'],
    stories: ['two-sweeps-fit-at-once'],
  },
  {
    name: 'resting-lane-forgotten',
    mistake: 'Forget a lane that is still on, though the call that puts it to rest may yet land',
    repair: 'Remember it for longer than a sweep lasts.',
    edits: [{ file: 'lib/quota/fit-workers.ts', replace: '3 * 60_000', by: '0' }],
    breaks: ['workers-come-back'],
    stories: ['lane-put-to-rest-late'],
  },
];
