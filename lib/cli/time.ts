import { InvalidArgumentError } from 'commander';
import { parseDuration } from '../model/duration';
import { DAY_MS } from '../model/time-units';

const WEEK_MS = 7 * DAY_MS;

/** A time as people type it: `2h`, ISO, Unix seconds or milliseconds, `yesterday 3pm`. Without a zone it is local. */
export function parseTime(typed: string, nowMs: number = Date.now()): number {
  // Logs give micro- and nanoseconds.
  const text = typed.trim().replace(/(:\d\d\.\d{3})\d+/, '$1');
  const agoMs = parseDuration(text.replace(/^-|\s+ago$/gi, ''));
  if (agoMs !== undefined) return nowMs - agoMs;
  if (/^(\d{10}|\d{13})$/.test(text)) return Number(text.padEnd(13, '0'));
  if (/^\d{1,2}[/.-]\d{1,2}([/.-]\d{2,4})?\b/.test(text)) {
    throw new InvalidArgumentError('Day and month could be either way round; write the year first, as 2027-01-31.');
  }

  const chrono: typeof import('chrono-node/en') = require('chrono-node/en');
  const [match] = chrono.parse(text, new Date(nowMs));
  if (match?.text !== text || match.end)
    throw new InvalidArgumentError('Write a time such as 2h, 2027-01-31T09:00Z or "yesterday 3pm".');
  const date = match.date();
  // A day without an hour means its start, and a weekday the last one.
  if (!match.start.isCertain('hour')) date.setHours(0, 0, 0, 0);
  const isComing = match.start.isCertain('weekday') && !match.start.isCertain('day') && date.getTime() > nowMs;
  return date.getTime() - (isComing ? WEEK_MS : 0);
}
