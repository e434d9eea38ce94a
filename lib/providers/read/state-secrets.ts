import { keysOfPath, splitField } from '../../template/fields';
import { rulesOf, secretFieldsOf } from '../definition/inspect';
import type { ProviderSettings } from '../definition/settings';

/** The keys of each credential within an object's state. A state does not say where it lay, so every rule's place counts. */
export function stateSecretsOf(providers: readonly ProviderSettings[]): (readonly string[])[] {
  const fields = [...new Set(providers.flatMap(secretFieldsOf))].map(splitField);
  const inBody = fields.flatMap(([root, path]) => (root === 'body' ? [keysOfPath(path)] : []));
  const states = new Set(providers.flatMap(rulesOf).map(({ state = 'body' }) => splitField(state)[1]));
  return [...states]
    .map(keysOfPath)
    .flatMap((state) =>
      inBody
        .filter((keys) => state.every((key, index) => index >= keys.length || keys[index] === key))
        .map((keys) => keys.slice(state.length)),
    );
}
