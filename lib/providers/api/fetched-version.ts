import { UserError } from '../../model/errors';
import { parseVersion } from '../../model/parse-version';
import { isAhead, type Version, wholeSecondOf } from '../../model/version';
import { holds } from '../../template/template';
import { rulesOf } from '../definition/inspect';
import type { Provider } from '../definition/settings';
import { readObject } from '../read/read-object';
import type { FetchRequest } from './fetcher';

/** What the source's own rules read from a payload that holds this state and nothing else. */
export function versionInState(provider: Provider, query: FetchRequest, state: unknown): Version | undefined {
  const readings = rulesOf(provider).map(({ on, when, ...rule }) => {
    const path = rule.state?.split('.').slice(1) ?? [];
    const scope = { payload: path.reduceRight((inner, name) => ({ [name]: inner }), state), headers: {} };
    return { rule, scope, fits: holds(when, scope) };
  });
  // A condition may be about the event around the state, so one that fails only puts its rule last.
  for (const { rule, scope } of readings.sort((a, b) => Number(b.fits) - Number(a.fits))) {
    const found = rule.undated ? undefined : readObject({ object: rule }, '', scope);
    if (typeof found !== 'object' || found.id !== query.id || (found.kind ?? query.kind) !== query.kind) continue;
    if (found.version.order === query.version.order) return found.version;
  }
  return undefined;
}

export function givenVersion(text: string | Version, known: Version): Version {
  if (typeof text !== 'string') return text;
  // A status has its place only in the source's list, and the answer outranks the status that is known.
  if (known.order === 'status') return known;
  const version = parseVersion(known.order, text);
  if (!version) throw new UserError(`the version that the refetch module returned is not a ${known.order}`);
  return version;
}

/** Never below the known version, unless that is far ahead: its event had happened before the fetch began. */
export function versionAt(atMs: number, known: Version): Version {
  const version = wholeSecondOf(atMs);
  if (known.order !== 'time' || (version.value <= known.value && !isAhead(known, atMs))) return known;
  return /^\d{1,11}$/.test(known.text) ? { ...version, text: String(Math.floor(atMs / 1000)) } : version;
}
