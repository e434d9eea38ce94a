import { bounded } from '../model/errors';
import { type Difference, differencesOf } from '../template/json-diff';
import { jsonAt } from '../template/json-text';
import { payloadText } from '../template/payload-text';
import type { Inbox } from './inbox';
import { maskedBody } from './masking';

export interface StateChanges {
  /** The first of them. A long value is cut to the part where it changes. */
  readonly changes: readonly Difference[];
  readonly count: number;
}

const MAX_CHANGES = 100;
const MAX_VALUE_LENGTH = 300;
/** Of what two long values start with, this much stays. */
const LEAD_LENGTH = 40;

/** What differs between the states that two events gave, with credentials masked. Null if either is gone or erased. */
export async function stateChanges(
  inbox: Inbox,
  source: string,
  fromId: string,
  toId: string,
): Promise<StateChanges | null> {
  const [from, to] = await Promise.all([fromId, toId].map((id) => stateText(inbox, source, id)));
  if (from === undefined || to === undefined) return null;
  const changes: Difference[] = [];
  let count = 0;
  for (const change of differencesOf(from, to)) if (++count <= MAX_CHANGES) changes.push(shortened(change));
  return { changes, count };
}

async function stateText(inbox: Inbox, source: string, id: string): Promise<string | undefined> {
  const event = await inbox.store.events.get(source, id);
  const content = event?.object && !event.erased ? await inbox.store.events.contentIfAny(event) : undefined;
  const body = event && content && maskedBody(inbox, event, content.body).value;
  const text = body && payloadText(body, event.format);
  return text && jsonAt(text, event?.object?.statePath ?? '');
}

function shortened({ path, from, to }: Difference): Difference {
  let same = 0;
  while (from && to && same < from.length && from[same] === to[same]) same++;
  const start = same + LEAD_LENGTH < MAX_VALUE_LENGTH ? 0 : same - LEAD_LENGTH;
  const cut = (text: string | undefined): string | undefined =>
    text && bounded(start > 0 ? `…${text.slice(start).replace(/^\p{Cs}/u, '')}` : text, MAX_VALUE_LENGTH);
  return { path, from: cut(from), to: cut(to) };
}
