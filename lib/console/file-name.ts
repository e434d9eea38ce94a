import type { Inspection } from '../operations/events';

const MAX_STEM_LENGTH = 120;

/** For the download of an event's body. Its sender chose the id, so only plain characters stay. */
export function fileNameOf({ detail: { source, id, headers }, format }: Inspection): string {
  const stem = `${source}-${id}`.replace(/[^\w-]+/g, '_').slice(0, MAX_STEM_LENGTH);
  if (format === 'json') return `${stem}.json`;
  const isText = format.startsWith('form') || /^text\/|xml|json/i.test(headers['content-type'] ?? '');
  return `${stem}.${isText ? 'txt' : 'bin'}`;
}
