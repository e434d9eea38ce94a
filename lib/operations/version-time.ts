import { parseTimeMs } from '../model/parse-version';
import type { Version } from '../model/version';

export interface Timed {
  /** Present where the version is a time, which a provider may spell as a bare number. */
  readonly versionAt?: string;
}

export function timeOf(version: Version | undefined): Timed {
  const atMs = version?.order === 'time' ? parseTimeMs(version.text) : undefined;
  return atMs === undefined ? {} : { versionAt: new Date(atMs).toISOString() };
}
