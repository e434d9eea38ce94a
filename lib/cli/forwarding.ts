import { url as urlField } from '../config/fields';
import { suggestion } from '../config/nearest';
import { UserError } from '../model/errors';
import { isLoopback } from '../model/loopback';
import { PRESET_NAMES, resolveProvider } from '../providers/resolve';
import { schemeOf } from '../providers/schemes';

/** A provider whose webhooks go on to a route that exists already. */
export interface Forwarding {
  readonly provider: string;
  readonly url: string;
  /** Whether only this machine can reach the route. */
  readonly isLocal: boolean;
}

export interface ForwardingFlags {
  readonly forward?: string;
  readonly provider?: string;
}

/** Undefined where neither flag is given. */
export function forwardingOf({ forward, provider }: ForwardingFlags): Forwarding | undefined {
  if (forward === undefined && provider === undefined) return undefined;
  if (provider === undefined)
    throw new UserError('--forward needs the provider that calls your route; add it, as --provider stripe');
  if (forward === undefined)
    throw new UserError('--provider needs the URL of your route; add it, as --forward https://example.com/webhooks');
  const { href } = routeOf(forward.trim());
  return { provider: presetOf(provider.trim()), url: href, isLocal: isLoopback(href) };
}

// No message quotes the URL, which may hold a password.
function routeOf(typed: string): URL {
  if (/\s/.test(typed)) throw new UserError('--forward holds a space or a line break; give one URL, a space as %20');
  const address = isLoopback(`http://${typed}`) ? `http://${typed}` : typed;
  const { error } = urlField({ baseDir: '.', isToken: () => false, exists: () => false }).safeParse(address);
  if (error) throw new UserError(`--forward ${error.issues[0]?.message}`);
  return new URL(address);
}

function presetOf(typed: string): string {
  if (!typed) throw new UserError('--provider is empty; give a preset, as --provider stripe');
  const preset = PRESET_NAMES.find((name) => name === typed.toLowerCase());
  if (!preset) throw new UserError(`--provider: unknown preset "${typed}"; ${suggestion(typed, PRESET_NAMES)}`);
  if (schemeOf(resolveProvider(preset, {})).secret.isPublic) {
    throw new UserError(
      `--provider: ${preset} signs with a private key that only it has, so the inbox cannot sign in its name; run init without --forward and --provider, add an "http" destination, and have your route verify Standard Webhooks`,
    );
  }
  return preset;
}
