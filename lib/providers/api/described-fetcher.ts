import { UserError } from '../../model/errors';
import { justBelow, type Version, wholeSecondOf } from '../../model/version';
import type { Runtime } from '../../runtime/runtime';
import { stateOf } from '../../template/payload';
import type { ApiDefinition, ApiObject } from '../definition/api-definition';
import { fieldsIn } from '../definition/inspect-api';
import type { Provider } from '../definition/settings';
import { readEvents } from '../read/read-events';
import type { ApiCode } from './api-code';
import { ApiRefusal } from './client';
import { versionAt } from './fetched-version';
import type { Fetcher, FetchRequest } from './fetcher';
import { meetsAny } from './fields';
import { Session } from './session';
import { eventAbout, type Read } from './webhook-shape';

/** The fetches that a description names. None deletes an object, since another account's key is told the same. */
export function describedFetcher(
  runtime: Runtime,
  definition: ApiDefinition,
  code: ApiCode,
  provider: () => Promise<Provider>,
): Fetcher {
  const read: Read = async (content) => readEvents(await provider(), content);
  return {
    async fetch(query, api, getApiKey) {
      const { source, id, kind, tenant, state, payload } = query;
      const own = { id, kind, tenant, state, body: payload };
      const found = Object.entries(definition.objects ?? {}).find(([name, { when = { kind: name } }]) =>
        meetsAny(when, own),
      );
      const call = found?.[1].fetch;
      if (!found || !call) return 'unsupported';

      const session = new Session({ runtime, source, definition, code, api, apiKey: await getApiKey() });
      const startedAtMs = runtime.clock.now();
      const answer = await session.fetch(call, own).catch((error: unknown) => {
        if (!(error instanceof ApiRefusal) || (error.status !== 404 && error.status !== 410)) throw error;
        if (query.isDeleted) return undefined;
        throw api.unprovenAbsence(
          error.message,
          'the key may be of another account; if not, the deletion may yet come',
        );
      });
      if (!answer) return 'unsupported';

      const nowMs = api.latestStartMs ?? startedAtMs;
      const { object, payload: whole } = await eventAbout(session, read, found, answer.fields, nowMs);
      if (object.id !== id) throw new UserError(`${answer.request} answered with another object`);
      const fetched = stateOf(whole, object.statePath);
      const version = versionOf(found[1], object.version, query.version, nowMs);
      return found[1].partial ? partly(query, fetched, version) : { state: fetched, version };
    },
  };
}

function versionOf({ webhook, wholeSeconds }: ApiObject, read: Version, known: Version, nowMs: number): Version {
  const isOfNow = fieldsIn([webhook?.body ?? null, webhook?.headers ?? null]).some((name) => name.startsWith('now.'));
  if (isOfNow && read.order === 'time') return versionAt(nowMs, known);
  return wholeSeconds ? { ...read, value: wholeSecondOf(Number(read.value / 1_000_000n)).value } : read;
}

/** Part of a state never replaces a fuller one of its version. Where accounts of that disagree, it corrects the fields that it has. */
function partly(known: FetchRequest, state: unknown, version: Version): { state: unknown; version: Version } {
  const corrects = known.isContested && version.value === known.version.value && typeof known.state === 'object';
  return corrects
    ? { state: { ...(known.state as object), ...(state as object) }, version }
    : { state, version: justBelow(version) };
}
