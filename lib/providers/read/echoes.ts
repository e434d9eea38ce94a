import { keysOfPath, splitField } from '../../template/fields';
import { MASK } from '../../template/mask';
import { secretFieldsOf } from '../definition/inspect';
import type { ProviderSettings } from '../definition/settings';
import { stateSecretsOf } from './state-secrets';

/** A shorter value, or a shorter start of one, could be any part of a message. */
const MIN_LENGTH = 6;

/** Masks an event's credentials in a text that may quote its body, such as an endpoint's reply. */
export function withoutEchoes(
  text: string,
  provider: ProviderSettings,
  roots: { body: unknown; parent: unknown; states: readonly unknown[] },
): string {
  const values = secretFieldsOf(provider).flatMap((field) => {
    const [root, path] = splitField(field);
    return textsAt(root === 'parent' ? roots.parent : roots.body, keysOfPath(path));
  });
  const inStates = stateSecretsOf([provider]).flatMap((keys) => roots.states.flatMap((state) => textsAt(state, keys)));
  return withoutValues(text, [...values, ...inStates]);
}

/** Masks these values however a quotation spells them, and the start of one at which the text was cut. */
export function withoutValues(text: string, values: readonly string[]): string {
  return values
    .filter(({ length }) => length >= MIN_LENGTH)
    .flatMap(spellingsOf)
    .sort((a, b) => b.length - a.length)
    .reduce((masked, spelling) => withoutCutOff(masked.replaceAll(spelling, MASK), spelling), text);
}

/** All the text within a field. A list that the keys do not index stands for each of its elements. */
function textsAt(value: unknown, keys: readonly string[]): string[] {
  if (typeof value !== 'object' || value === null) return keys.length === 0 && typeof value === 'string' ? [value] : [];
  const [key, ...rest] = keys;
  if (key !== undefined && Object.hasOwn(value, key)) return textsAt((value as Record<string, unknown>)[key], rest);
  return key === undefined || Array.isArray(value) ? Object.values(value).flatMap((inner) => textsAt(inner, keys)) : [];
}

function spellingsOf(value: string): string[] {
  const json = JSON.stringify(value).slice(1, -1);
  return [value, json, json.replaceAll('/', '\\/'), new URLSearchParams({ v: value }).toString().slice('v='.length)];
}

/** Replies and errors are stored only up to a length, which may fall within a credential. */
function withoutCutOff(text: string, spelling: string): string {
  const whole = text.replace(/…$/, '');
  for (let length = Math.min(spelling.length, whole.length); length >= MIN_LENGTH; length--) {
    if (whole.endsWith(spelling.slice(0, length))) return whole.slice(0, -length) + MASK;
  }
  return text;
}
