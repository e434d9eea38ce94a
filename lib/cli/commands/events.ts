import { type Command, Option } from 'commander';
import { printable, printableJson, printableLines } from '../../model/printable';
import { eventRequest } from '../../operations/event-request';
import {
  type EventDetail,
  type EventSummary,
  exportEvents,
  inspectEvent,
  listEvents,
  type RunDetail,
  rawBody,
} from '../../operations/events';
import { explainNoMatch } from '../../operations/no-match';
import { tailEvents } from '../../operations/tail';
import { connect } from '../connect';
import { warnOfNamesakes } from '../namesakes';
import { count, examples, filterOf, withFilters, word } from '../options';
import { cell, counted, note, noteTrouble, paint, printLine, report, shortTime, table, wantsJson } from '../output';
import { withProgress } from '../progress';

/** Returns the `events` command, to which the commands that change events are added. */
export function addEvents(program: Command): Command {
  const events = program.command('events').description('find, inspect, export, replay and discard events');

  withFilters(events.command('list').description('list events, newest first'))
    .option('--limit <number>', 'how many at most', count, 50)
    .addHelpText(
      'after',
      examples(
        'events list --status dead',
        "events list --source stripe --type 'invoice.*' --since 2h",
        'events list --object in_1Abc',
        'events list --subject cus_1Abc',
      ),
    )
    .action(async ({ limit }: { limit: number }, command: Command) => {
      const filter = filterOf(command);
      const inbox = await connect(command);
      await warnOfNamesakes(inbox, filter);
      const found = await listEvents(inbox, filter, limit);
      const head = ['RECEIVED', 'STATUS', 'SOURCE', 'TYPE', 'ID', 'OBJECT', 'OUTCOME'];
      report(command, found, () => (found.length > 0 ? table(head, found.map(rowOf)) : ''));
      if (wantsJson(command)) return;
      if (found.length === 0)
        note(['No events match.', ...(await explainNoMatch(inbox, filter)).reasons].map(printable).join('\n'));
      if (found.length === limit) note(`These are the newest ${limit}; --limit shows more.`);
    });

  events
    .command('show')
    .description("show an event, with each destination's attempts")
    .argument('<source>')
    .argument('<id>', "the event's id", word)
    .option('--raw', 'write only the body, byte for byte, with any credentials')
    .addOption(
      new Option('--request', 'write the body with its headers, path and query, for send --request').conflicts('raw'),
    )
    .addHelpText(
      'after',
      examples(
        'events show stripe evt_1Abc',
        'events show stripe evt_1Abc --raw > body.json',
        'webhook-inbox events show github 72d3162e --request | webhook-inbox send github --request - --local',
      ),
    )
    .action(
      async (source: string, id: string, { raw, request }: { raw?: boolean; request?: boolean }, command: Command) => {
        const inbox = await connect(command);
        await warnOfNamesakes(inbox, { source, id });
        if (request) process.stdout.write(await eventRequest(inbox, source, id));
        else if (raw) process.stdout.write(await rawBody(inbox, source, id));
        else {
          const { detail, payloadText } = await inspectEvent(inbox, source, id);
          report(command, detail, () => describeEvent(detail, payloadText));
        }
      },
    );

  withFilters(
    events.command('tail').description('print events as they arrive and change; with --json, one object a line'),
  )
    .addHelpText('after', examples('events tail', 'events tail --source stripe --status dead'))
    .action(async (_options, command: Command) => {
      const filter = filterOf(command);
      const inbox = await connect(command);
      const changes = await tailEvents(inbox, filter, { onTrouble: noteTrouble });
      note('Waiting for events; Ctrl-C stops.');
      for await (const event of changes) {
        await printLine(wantsJson(command) ? printableJson(event) : rowOf(event).map(cell).join('  '));
      }
    });

  withFilters(events.command('export').description('write events as JSON Lines, newest first, each with its bytes'))
    .option('--raw', 'leave the credentials in bodies unmasked, so that all bytes are exact')
    .addHelpText('after', examples('events export --source shopify --since 7d > orders.jsonl'))
    .action(async ({ raw }: { raw?: boolean }, command: Command) => {
      const filter = filterOf(command);
      const inbox = await connect(command);
      await warnOfNamesakes(inbox, filter);
      let written = 0;
      let masked = 0;
      await withProgress(async (meter) => {
        for await (const event of exportEvents(inbox, filter, { isRaw: raw })) {
          if (event.masked.length > 0) masked++;
          await printLine(printableJson(event));
          if (!process.stdout.isTTY) meter.show(`exported ${counted(++written, 'event')}`);
        }
      });
      if (masked > 0) note(`Credentials are masked in ${counted(masked, 'event')}; --raw exports the exact bytes.`);
    });

  return events;
}

function rowOf({ receivedAt, status, source, type, id, objectId, outcome, ...event }: EventSummary): (string | null)[] {
  const instead = event.skipReason ? 'test event, skipped' : event.copyOf && `copy of ${event.copyOf}`;
  return [shortTime(receivedAt), status, source, type, id, objectId, outcome ?? instead];
}

function describeEvent(
  { destinations, headers, query, parent, payload, masked, erased, bodyGone, ...facts }: EventDetail,
  payloadText: string | null,
): string {
  const runs = Object.entries(destinations).map(([name, run]) => describeRun(name, run));
  const unreadable = bodyGone ? 'Its body has gone from the bucket.' : 'The body could not be parsed; --raw writes it.';
  const content = [
    table(['HEADER', 'VALUE'], Object.entries(headers)),
    ...(Object.keys(query).length > 0 ? [table(['QUERY', 'VALUE'], Object.entries(query))] : []),
    ...(parent ? [`Around it in its batch: ${printableJson(parent)}`] : []),
    payloadText === null ? unreadable : printableLines(payloadText),
    ...(masked.length > 0 ? [`Masked: ${cell(masked.join(', '))}. --raw writes the exact bytes.`] : []),
  ];
  return [
    table(
      [],
      Object.entries(facts).filter(([, value]) => value !== null && value !== ''),
    ),
    ...(runs.length > 0 ? runs : ['No destination subscribed to it.']),
    ...(erased ? ['Its body and headers were erased.'] : content),
  ].join('\n\n');
}

function describeRun(
  name: string,
  { status, attempts, nextAttemptAt, waitsFor, skippedFor, skipReason }: RunDetail,
): string {
  const next = nextAttemptAt ? `, next attempt at ${shortTime(nextAttemptAt)}` : '';
  const why = skipReason ? `, since ${skipReason}` : skippedFor ? ` in favour of ${skippedFor}` : '';
  const title = `${paint.bold(name)}: ${cell(status + next + why + (waitsFor ? `, behind ${waitsFor}` : ''))}`;
  const rows = attempts.map(({ number, at, durationMs, error, reply }) => [
    number,
    shortTime(at),
    durationMs === null ? null : `${durationMs} ms`,
    error ?? reply ?? 'ok',
  ]);
  return rows.length > 0 ? `${title}\n${table(['ATTEMPT', 'AT', 'TOOK', 'RESULT'], rows)}` : title;
}
