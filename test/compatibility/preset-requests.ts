// The requests that the presets' fixture is recorded from.

import { PRESETS } from '../../lib/providers/presets';
import { PRESET_NAMES } from '../../lib/providers/resolve';
import { HOUR } from '../support/billing';
import { isLookedUp } from '../support/published';

const whatsappStatus = {
  entry: [{ id: '1', changes: [{ field: 'messages', value: { statuses: [{ id: 'wamid.1', status: 'delivered' }] } }] }],
};

/** The others fetch their events, or take no request for a retry. */
const isRecordable = (name) => !isLookedUp(name) && PRESETS[name].eventId !== '{fresh}';

/** Each preset's sample. WhatsApp's is a message, and only its statuses are about an object. */
export const samples = () => [
  ...PRESET_NAMES.filter(isRecordable).map((provider) => ({ source: provider, provider })),
  { source: 'whatsapp-status', provider: 'whatsapp', body: whatsappStatus },
];

/** Editing text makes no earlier event of these: the body is wrapped, or an id or the version lies elsewhere. */
const UNEDITABLE = ['app-store', 'braintree', 'pandadoc', 'paypal', 'replicate', 'sentry', 'slack', 'typeform'];

export const hasEarlier = (event) => event.objectId !== null && !UNEDITABLE.includes(event.source);

/** Another event about the same object, with a lower version, whether that is a time, a number or a status. */
export function earlierThan({ atMs, headers, body }, event) {
  const spellings = (ms) => [new Date(ms).toISOString(), String(ms), String(Math.floor(ms / 1000))];
  const edits = [
    [event.id, `late-${event.id}`],
    ...spellings(atMs).map((time, index) => [time, spellings(atMs - HOUR)[index]]),
    [`"sequenceNumber":${event.version}`, `"sequenceNumber":${event.version - 1}`],
    ...(event.version === 'delivered' ? [['delivered', 'sent']] : []),
  ];
  const edited = (text) => edits.reduce((result, [from, to]) => result.replaceAll(from, to), text);
  return { headers: JSON.parse(edited(JSON.stringify(headers))), body: edited(body) };
}
