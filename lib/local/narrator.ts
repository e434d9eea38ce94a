import path from 'node:path';
import colors from 'picocolors';
import { PACKAGE_ROOT } from '../config/modules';
import { bounded } from '../model/errors';
import { printable } from '../model/printable';
import type { Log, LogEntry } from '../runtime/log';

/** An event that is handled within this time gets one line, for its result. */
const RESULT_WAIT_MS = 1_500;
const MAX_PRINTED_MESSAGE = 2_000;
const OWN_DIRS = ['dist', 'lib'].map((dir) => path.join(PACKAGE_ROOT, dir, path.sep));

/** Turns the handlers' log into lines for a person who is watching. */
export function narrator(write: (line: string) => void, hasColour: boolean): Log {
  const paint = colors.createColors(hasColour);
  const waiting = new Map<string, NodeJS.Timeout>();

  function print(entry: LogEntry, label: string, note: unknown): void {
    const colour = { error: paint.red, warn: paint.yellow, info: label === 'done' ? paint.green : paint.cyan }[
      entry.level
    ];
    const subject = [entry.source, entry.type, entry.eventId].filter(Boolean).join(' ');
    const time = paint.dim(new Date().toTimeString().slice(0, 8));
    write(`${time} ${colour(label.padEnd(9))} ${printable([subject, note].filter(Boolean).join('  '))}\n`);
  }

  return (entry) => {
    const { message, destination = '' } = entry;
    const detail = entry.privateDetail ?? entry.detail;
    const key = `${entry.source} ${entry.eventId}`;
    const order =
      entry.outcome === undefined
        ? ''
        : `; ${entry.objectId} version ${entry.version} is ${entry.outcome === 'tie' ? 'tied' : entry.outcome}`;
    const site = siteOf(entry.stack);
    const failure = `→ ${destination} attempt ${entry.attempt}: ${detail}${site ? ` (${site})` : ''}`;
    if (entry.attempt !== undefined || message === 'copy' || message === 'erased') {
      clearTimeout(waiting.get(key));
      waiting.delete(key);
    }

    switch (message) {
      case 'accepted': {
        const names = (entry.destinations as string[]).join(', ');
        const lacks = entry.missing ? ` (it has no readable ${(entry.missing as string[]).join(' or ')})` : '';
        if (!names) return print(entry, 'stored', `no destination subscribes to it${lacks}`);
        if (lacks) return print(entry, 'accepted', `for ${names}${lacks}`);
        const announce = (): void => {
          waiting.delete(key);
          print(entry, 'accepted', `waiting for ${names}`);
        };
        return void waiting.set(key, setTimeout(announce, RESULT_WAIT_MS).unref());
      }
      case 'succeeded':
        return print(entry, 'done', `→ ${destination} in ${entry.durationMs} ms${order}`);
      case 'attempt-failed':
        return print(entry, 'failed', `${failure}; next at ${entry.nextAt}`);
      case 'deferred':
        return print(entry, 'deferred', `${failure}; next at ${entry.nextAt}`);
      case 'sidelined':
      case 'recovered':
        return print(entry, message, `${destination}: ${detail}`);
      case 'dead':
        return print(entry, 'dead', failure);
      case 'skipped':
        return print(entry, 'skipped', destination ? `→ ${destination}: ${detail}` : detail);
      case 'duplicate':
        return print(entry, 'duplicate', `answered, and not run again${detail ? `; ${detail}` : ''}`);
      case 'refused':
      case 'unavailable': {
        const source = entry.tenant ? `${entry.source}/${entry.tenant}` : entry.source;
        return print({ ...entry, source }, 'refused', `${entry.status}: ${detail}`);
      }
      case 'outbound':
        return print(
          entry,
          'printed',
          `${entry.service} ${entry.address} ${bounded(String(entry.body), MAX_PRINTED_MESSAGE)}`,
        );
      case 'handler':
        return print(
          entry,
          'log',
          `${destination}: ${detail}${entry.fields ? ` ${JSON.stringify(entry.fields)}` : ''}`,
        );
      case 'polled':
        return entry.recovered ? print(entry, 'polled', `recovered ${entry.recovered} of ${entry.listed}`) : undefined;
      case 'swept':
      case 'backlog':
      case 'state-updated':
        return;
      default:
        return print(entry, message, detail);
    }
  };
}

/** The innermost frame that is the user's own code. */
function siteOf(stack: readonly string[] = []): string | undefined {
  const site = stack
    .map((frame) => frame.replace(/^(.*? \(|async )|\)$/g, ''))
    .find(
      (place) =>
        path.isAbsolute(place) && !place.includes('node_modules') && !OWN_DIRS.some((dir) => place.startsWith(dir)),
    );
  return site && path.relative('', site);
}
