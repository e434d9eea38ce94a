import { table } from '../../scripts/markdown';
import { FAULTS } from '../../virtual-aws/faults';
import { addCounts, faultsIn, requireEveryCase, runCampaign, verdictOf } from '../simulation/campaign';
import { CASES } from '../simulation/cases';
import { JOURNEY_NAMES } from '../simulation/single-event';
import { runInParts, type Scale } from './parts';

const COMMAND = 'command: ';

export async function simulationSections(scale: Scale): Promise<Record<string, string>> {
  const campaign = await runCampaign({ firstSeed: 1, seeds: 0, seconds: Infinity }, ({ name, outcome }) =>
    console.log(`${name}: ${verdictOf(outcome)}`),
  );
  const { counts, stories, crashPoints } = campaign;
  let failures = campaign.failures.length;
  await runInParts(scale, (part) => {
    addCounts(counts, part.counts);
    campaign.seeds += part.seeds;
    failures += part.failures.length;
    console.log([...part.failures, `${campaign.seeds} of ${scale.seeds} seeds have run`].join('\n'));
  });
  if (failures > 0) throw new Error(`${failures} runs of the simulation failed`);
  requireEveryCase(campaign);

  const figure = (count: number): string => count.toLocaleString('en-US');
  const n = (what: string): string => {
    if (!counts[what]) throw new Error(`the simulation never counted "${what}"`);
    return figure(counts[what]);
  };
  const listed = (names: readonly string[]): string =>
    names.map((name) => `${name.replace(COMMAND, '')} (${n(name)})`).join(', ');
  const commands = Object.keys(counts).filter((name) => name.startsWith(COMMAND));

  return {
    simulation: table(
      ['What', 'How much'],
      [
        ['Seeds', `1 to ${figure(campaign.seeds)}, with ${n('events')} events and ${n('AWS calls')} calls to AWS`],
        ['Faults', `${figure(faultsIn(campaign))}: ${listed(FAULTS)}`],
        [
          'What they led to',
          listed([
            'messages received again',
            'message swallowed by dedup',
            'deaths',
            'TTL deletion',
            'left in S3 by a fault',
          ]),
        ],
        ...Object.entries(CASES).map(([topic, cases]) => [topic, listed(cases)]),
        ['Commands', listed(commands.sort())],
        ['Stories', String(stories)],
        ['Crash points', `${crashPoints}, on ${JOURNEY_NAMES.length} journeys: ${JOURNEY_NAMES.join('; ')}`],
        ['Runs that broke a promise', String(failures)],
      ],
    ),
    P1:
      `Of ${n('forgeries')} forged requests, ${n('forgeries answered 401')} got 401, and ` +
      `${n('forgeries answered 503')} got 503 while a secret could not be read. The rest met a crash and got no reply. ` +
      'None caused a call but the read of a secret.',
    P2:
      `Through ${n('rotations')} rotations, ${n('rotations after a typo')} of them after setting a typo, no request ` +
      `with a secret that still counted got 401. Each of ${n('events stored from a webhook')} ` +
      `events stored from a webhook named the generation that had signed it, ${n('events under a previous secret')} ` +
      `of them a previous one. Of ${n('expired secrets tried')} requests signed with a secret past its overlap, ` +
      `${n('expired secrets refused')} got 401; another reply is allowed only while the secret cannot be read. ` +
      `Of ${n("requests under another tenant's secret")} requests under another tenant's secret, none was accepted. ` +
      'No log line or stored header held a secret.',
    P3:
      `Each of ${n('acknowledgements')} replies of 200 came after its events were stored, and every event ended once ` +
      `the faults stopped. A destination died ${n('deaths')} times. Each event that was still dead at rest was counted ` +
      'for the alarm, had a letter in the DLQ and no expiry, and came back with a redrive if its body could be parsed.',
    P4:
      `With ${n('duplicates')} duplicates and ${n('messages received again')} messages received again, handlers were called ` +
      `${n('handler calls')} times and committed ${n('commits')} times, never twice for one event within its ` +
      `retention or for one \`once\` key. Beside ${n('outside effects')} effects outside a database there were ` +
      `${n('outside effects repeated')} repeats, each under the same idempotency key. No handler was called again ` +
      'after a recorded success, unless the operator asked for a rerun.',
    P5:
      `No write lowered an object's version, and no revision stood for two states. Handlers got ` +
      `${n('calls marked current')} calls marked \`current\`, ${n('calls marked stale')} \`stale\` and ` +
      `${n('calls marked tie')} \`tie\`. In ${n('objects compared')} comparisons at rest, an object held what the ` +
      `providers' own record required. In ${n('calls to the route')} calls, the route got no update after a newer event ` +
      `that it had accepted, and no event before an earlier one had ended. ${n('updates overtaken')} updates were skipped. ` +
      `The mirror's row had its object's state in all ${n('rows compared')} comparisons of a state from an event, and ` +
      `${n('rows of fetched states compared')} of one from a fetch or a backfill.`,
    P6:
      `Polls brought ${n('events recovered by a poll')} events that no webhook had, and none that had expired. ` +
      'Wherever polls were on, each Stripe event was stored in the end, or lay in a range that was reported as lost ' +
      `(${n('losses reported')} reports; many seeds keep events for only minutes). ` +
      `Backfills stored ${n('objects backfilled')} objects, ${n('backfilled objects that were known')} of them known ` +
      'already, and none replaced a newer state.',
    P7:
      `Of ${n('calls under a concurrency')} calls under a concurrency, none exceeded it. No window held more than one ` +
      `start above its rate, though ${n('calls that had waited in the queue for a rate')} calls came back from a wait in ` +
      `the queue. An event ran in two lanes at once ${n('events running in two lanes at once')} times, and never one ` +
      'destination in two. No handler ran beside one that had outlived its timeout.',
    erasure:
      `Erasures by subject took ${n('events gone by erase --subject')} events, and those by tenant ` +
      `${n('events gone by erase --tenant')}. Of ${n('erased items looked for')} events and objects that were looked for ` +
      `afterwards, none had its content. ${n('events erased on arrival')} late events were erased on arrival. ` +
      `${n('erased objects given a newer state')} times an erased object got a state again, always a newer one.`,
    restores:
      `An inbox took in its own backup ${n('restores into a running inbox')} times, and ${n('moves to another inbox')} ` +
      `inboxes moved to another. A restore was interrupted and run again ${n('restore run again')} times. Handlers ` +
      `committed ${n('commits before a move')} times in an old inbox and ${n('commits after a move')} times in a new one, ` +
      'never twice for one event, and for every event that either had acknowledged.',
  };
}
