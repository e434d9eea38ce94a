import type { BodyFormat, HeaderMap } from '../model/event';
import { keysOfPath, splitField } from '../template/fields';
import { type IsSecret, isWithin, type Masked, maskBody, maskValue } from '../template/mask';
import { secretFieldsOf } from './definition/inspect';
import type { ProviderSettings } from './definition/settings';
import { PRESETS } from './presets';
import { looksLikeCredential } from './read/credential-names';
import { stateSecretsOf } from './read/state-secrets';
import { storedHeaders } from './read/stored-headers';
import { presetOf } from './resolve';

type Keys = readonly string[];

/** Hides the credentials in what a source has stored, for showing it to an operator. */
export class Masking {
  private readonly known: readonly ProviderSettings[];

  /** A source that has left the config has no provider. Then it may have had any, and names are judged by their look. */
  constructor(private readonly provider: ProviderSettings | undefined) {
    // An inbox that an earlier release deployed knows less of its preset than this one does.
    this.known = provider ? [provider, presetOf(provider) ?? {}] : Object.values(PRESETS);
  }

  /** Earlier releases stored more of them. */
  headers(headers: HeaderMap): HeaderMap {
    return storedHeaders(this.provider ?? {}, headers);
  }

  /** The value is undefined for a body that cannot be parsed, and may hold a credential. */
  body(body: Buffer, format: BodyFormat): Masked<Buffer | undefined> {
    const fields = this.fieldsUnder('body');
    if (format !== 'bytes') return maskBody(body, format, this.matcher(fields));
    // Without its zero bytes, UTF-16 spells a name as ASCII does.
    const text = body.toString('latin1').replaceAll('\0', '');
    const suspects = fields.filter((keys) => keys.every((key) => /^\d+$/.test(key) || text.includes(key)));
    return {
      value: suspects.length > 0 ? undefined : body,
      places: [...new Set(suspects.map((keys) => keys.join('.')))],
    };
  }

  parent<Fields>(parent: Fields): Masked<Fields> {
    return maskValue(parent, this.matcher(this.fieldsUnder('parent')));
  }

  /** A state does not say where in its event it lay, so each place that a rule gives is tried. */
  state(state: unknown): Masked<unknown> {
    return maskValue(state, this.matcher(stateSecretsOf(this.known)));
  }

  /** For a correction, whose whole body is a state. */
  stateBody(body: Buffer): Masked<Buffer> {
    return maskBody(body, 'json', this.matcher(stateSecretsOf(this.known)));
  }

  private fieldsUnder(root: 'body' | 'parent'): Keys[] {
    const fields = new Set(this.known.flatMap(secretFieldsOf));
    return [...fields].map(splitField).flatMap(([first, path]) => (first === root ? [keysOfPath(path)] : []));
  }

  private matcher(fields: readonly Keys[]): IsSecret {
    return (path) =>
      fields.some((keys) => isWithin(path, keys)) ||
      (!this.provider && looksLikeCredential(path.findLast((step) => typeof step === 'string') ?? ''));
  }
}
