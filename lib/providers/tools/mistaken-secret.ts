import type { Preset } from '../definition/preset';
import type { ProviderSettings } from '../definition/settings';
import { presetOf } from '../resolve';

/** What every signing secret of this provider begins with, where that is certain. */
export function secretPrefixOf(provider: ProviderSettings): string | undefined {
  return senderOf(provider)?.prefixes?.secret;
}

/** Why a value cannot be the provider's signing secret, as the rest of a sentence. It never holds the value. */
export function signingSecretMistake(provider: ProviderSettings, value: string): string | undefined {
  const preset = senderOf(provider);
  if (!preset) return undefined;
  const { secret: prefix = '', apiKey = [] } = preset.prefixes ?? {};
  const wanted = `must be ${preset.about.secret.replaceAll('`', '')}`;
  if (apiKey.some((start) => value.startsWith(start)))
    return `${wanted}; this looks like an API key, which is for refetch and polls and is set with --api`;
  // One with a known prefix is a single word of ASCII, unlike what a dashboard shows of it.
  const isWhole = !prefix || (value.startsWith(prefix) && /^[!-~]+$/.test(value) && !/[*.]{3}/.test(value));
  return isWhole ? undefined : `${wanted}; copy all of it from the provider's webhook settings`;
}

/** As `signingSecretMistake`, for the key to the provider's API. */
export function apiKeyMistake(provider: ProviderSettings, value: string): string | undefined {
  const prefix = secretPrefixOf(provider) ?? provider.signature?.keyPrefix;
  return prefix && value.startsWith(prefix)
    ? `must be a key to the provider's API; this looks like a signing secret, ${prefix}…, which is set without --api`
    : undefined;
}

/** A source that looks for the signature elsewhere only borrows the preset's scheme, for another sender. */
function senderOf(provider: ProviderSettings): Preset | undefined {
  const preset = presetOf(provider);
  return String(preset?.signature.header) === String(provider.signature?.header) ? preset : undefined;
}
