import { listOf } from '../../model/list';
import { fieldsOf } from '../../template/template';
import type { Handshake, Signature } from './definition';
import { isFixedCredential, keyRulesOf, rulesOf, signs } from './inspect';
import type { ObjectRule } from './object-rule';
import type { ProviderSettings } from './settings';

type Check = readonly [isWrong: unknown, problem: string];

/** What is wrong between fields that are each well formed. Most of it would let forgeries in or lose events. */
export function definitionProblems(provider: ProviderSettings): string[] {
  const { signature, handshake, batch, eventId, fact } = provider;
  const namesItem = (template: string): boolean =>
    fieldsOf(template).some((field) => /^(body\.|hash$|identity$)/.test(field));
  const checks: Check[] = [
    ...(signature ? signatureChecks(signature, provider) : []),
    ...rulesOf(provider).flatMap(ruleChecks),
    ...(handshake ? handshakeChecks(handshake, signature) : []),
    [
      batch && !keyRulesOf(fact).every(({ key }) => listOf(key).every(namesItem)),
      'fact: all items of a batch would share it, and only one would run; add a body field, {hash} or {identity}',
    ],
    [
      keyRulesOf(fact).some(({ key }) =>
        listOf(key).some((choice) => fieldsOf(choice).every((field) => field === 'type')),
      ),
      'fact: all events of a type would share it, and only one would ever run; add a field, {hash} or {identity}',
    ],
    [
      batch && !listOf(eventId).every(namesItem),
      'eventId: all items of a batch would share this id, and only one would be kept; add a body field or {hash}',
    ],
  ];
  return checks.filter(([isWrong]) => isWrong).map(([, problem]) => problem);
}

function signatureChecks(signature: Signature, { batch }: ProviderSettings): Check[] {
  const { header, field, timestamp, perItem, content = '{raw}' } = signature;
  const isCredential = isFixedCredential(signature);
  const isTimeSigned = signs(signature, 'timestamp') || (timestamp?.field && signs(signature, 'raw'));
  const timeFields = [...listOf(timestamp?.header).map((name) => `header.${name}`), ...listOf(timestamp?.field)];
  return [
    [!header === !field, 'signature: give either header or field, to say where the signature is'],
    [
      perItem && !(batch && field),
      'signature.perItem: needs batch, and the field of each item that holds its signature',
    ],
    [perItem && timestamp, 'signature.timestamp: cannot be used with perItem'],
    [
      !isCredential && !fieldsOf(content).some((name) => /^(raw$|form$|body\.)/.test(name)),
      'signature.content: covers nothing of the body; add {raw}',
    ],
    [
      timestamp && [timestamp.header, timestamp.prefix, timestamp.field].filter(Boolean).length !== 1,
      'signature.timestamp: give one of header, prefix and field',
    ],
    [
      timestamp?.prefix && !signature.separator,
      'signature.separator: is needed to find the timestamp among the entries, as ","',
    ],
    [!timestamp && signs(signature, 'timestamp'), 'signature.timestamp: must say where {timestamp} is found'],
    [
      timestamp && (isCredential || !(isTimeSigned || timeFields.some((name) => signs(signature, name)))),
      'signature.timestamp: is not signed, so checking it proves nothing; add {timestamp} to content, or remove it',
    ],
    [
      signature.bodyHashParameter && !signs(signature, 'url'),
      'signature.bodyHashParameter: is not signed; add {url} to content',
    ],
  ];
}

function ruleChecks(rule: ObjectRule): Check[] {
  const { version, order, undated, status, statuses, previousStatus, finalStatuses } = rule;
  const ranked = statuses?.flat() ?? [];
  return [
    [!version && !statuses && !undated, 'object: give version and order, or status and statuses'],
    [version && !order, 'object.order: must say whether the version is a "sequence" or a "time"'],
    [!status !== !statuses, 'object: status and statuses go together'],
    [
      undated && (version || order === 'sequence'),
      'object.undated: makes the receipt the time; remove version and order',
    ],
    [previousStatus && !statuses, 'object.previousStatus: needs status and statuses'],
    [finalStatuses && !(version && order === 'time'), 'object.finalStatuses: needs a version whose order is "time"'],
    [
      finalStatuses?.some((final) => !ranked.includes(final)),
      'object.finalStatuses: names a status that is not in statuses; add it there',
    ],
  ];
}

function handshakeChecks({ when, check = 'signature', token, reply }: Handshake, signature?: Signature): Check[] {
  const templates = [reply?.body, ...Object.values(reply?.json ?? {})].filter((value) => typeof value === 'string');
  const repliesWithHmac = fieldsOf(templates).some((field) => field.startsWith('hmac.'));
  return [
    [Object.keys(when).length === 0, 'handshake.when: is empty, so every event would be taken for a handshake'],
    [check === 'verifyToken' && !token, 'handshake.token: must name the field to compare with verifyToken'],
    [
      repliesWithHmac && !(check === 'signature' && signature?.algorithm.startsWith('hmac-')),
      'handshake.reply: {hmac.…} needs a handshake that is itself signed with an HMAC, or it would sign for strangers',
    ],
  ];
}
