import { databaseNames } from '../config/databases';
import { suggestion } from '../config/nearest';
import type { Source } from '../config/resolved';
import { sendersOf } from '../destinations/senders';
import { UserError } from '../model/errors';
import { parseAddress } from '../postgres/address';
import { handshakesOf } from '../providers/definition/inspect';
import { schemeOf } from '../providers/schemes';
import { apiKeyMistake, signingSecretMistake } from '../providers/tools/mistaken-secret';
import type { SetResult } from '../store/secret-admin';
import { type Inbox, publicUrlOf, sourceNamed } from './inbox';
import { managedSecret, type SecretKeeper, tenantSecret } from './secret-keeper';
import { refuseApiForTenants, signerOf } from './tenants';

/** The secret that a name on the command line stands for. */
export interface NamedSecret extends SecretKeeper {
  readonly description: string;
  /** The form that a value must have, if this one lacks it. */
  formIfUnfit(value: string): string | undefined;
  /** Why the provider cannot have issued a value as this secret, though it might verify. */
  mistakeIn?(value: string): string | undefined;
}

/** Which of a source's secrets is meant, if not its own signing secret. */
export interface SecretChoice {
  readonly api?: boolean;
  readonly tenant?: string;
}

/** The output of `secrets set --json`, so it only ever gains fields. */
export interface SecretResult {
  readonly name: string;
  /** Only for a tenant's secret. */
  readonly tenant?: string;
  /** Only for a tenant's secret: where its provider must send. */
  readonly url?: string;
  readonly result: SetResult;
  /** The earlier secrets that still count, newest first. */
  readonly earlier: readonly { readonly generation: string; readonly setAt: string; readonly until: string }[];
}

const STANDARD_FORM = 'whsec_ and base64; make one with: echo "whsec_$(openssl rand -base64 32)"';

export function secretNamed(inbox: Inbox, name: string, { api, tenant }: SecretChoice = {}): NamedSecret {
  const { config, store } = inbox;
  if (api) {
    const owner = sourceNamed(inbox, name);
    refuseApiForTenants(owner, 'has no API key');
    if (tenant !== undefined) throw new UserError('a tenant has no API key; give --api or --tenant, and not both');
    return {
      ...managedSecret(inbox, store.secrets.apiKeyRef(owner)),
      description: `the API key of ${name}`,
      formIfUnfit: () => undefined,
      mistakeIn: (value) => apiKeyMistake(owner.provider, value),
    };
  }
  if (tenant !== undefined || Object.hasOwn(config.sources, name))
    return signingSecret(inbox, sourceNamed(inbox, name), tenant);
  const secrets = Object.values(config.secrets ?? {});
  const secret = secrets.find((candidate) => candidate.name === name);
  if (secret) {
    const formIfUnfit = (value: string): string | undefined => {
      const address = databaseNames(config).includes(name) && parseAddress(value);
      return typeof address === 'string' ? address : undefined;
    };
    return { ...managedSecret(inbox, store.secrets.valueRef(secret)), description: `the secret ${name}`, formIfUnfit };
  }
  const endpoints = Object.values(config.destinations).filter(({ target }) => target.kind === 'http');
  const destination = endpoints.find((candidate) => candidate.name === name);
  if (!destination) {
    const names = [...Object.keys(config.sources), ...[...endpoints, ...secrets].map((owner) => owner.name)];
    throw new UserError(
      `no source, HTTP destination or secret is named ${JSON.stringify(name)}; ${suggestion(name, names)}`,
    );
  }
  const senders = sendersOf(destination, config);
  const formIfUnfit = (value: string): string | undefined => {
    const form = senders.map((sender) => schemeOf(sender).secret).find(({ fits }) => !fits(value));
    return form && (destination.signsAsProvider ? form.description : STANDARD_FORM);
  };
  const mistakeIn = (value: string) => senders.map((sender) => signingSecretMistake(sender, value)).find(Boolean);
  const keeper = managedSecret(inbox, store.secrets.destinationRef(destination));
  return { ...keeper, description: `the secret of ${name}`, formIfUnfit, mistakeIn };
}

function signingSecret(inbox: Inbox, source: Source, typed: string | undefined): NamedSecret {
  const tenant = signerOf(source, typed);
  const form = schemeOf(source.provider).secret;
  return {
    ...(tenant === undefined
      ? managedSecret(inbox, inbox.store.secrets.signingRef(source))
      : tenantSecret(inbox, { source: source.name, tenant, overlapMs: source.rotationOverlapMs })),
    description: `the secret of ${source.name}${tenant === undefined ? '' : ` for ${tenant}`}`,
    formIfUnfit: (value) => (form.fits(value) ? undefined : form.description),
    mistakeIn: (value) => signingSecretMistake(source.provider, value),
  };
}

/** For what a person has copied from the provider. A test's made-up secret need not look real. */
export function refuseMistaken(secret: NamedSecret, pasted: string): void {
  const value = pasted.trim();
  const mistake = value ? secret.mistakeIn?.(value) : undefined;
  if (mistake) throw new UserError(`nothing was changed; ${secret.description} ${mistake}`);
}

/** What `secrets set` does, in the CLI and in the client. */
export async function setPasted(
  inbox: Inbox,
  name: string,
  pasted: string,
  choice: SecretChoice,
): Promise<SecretResult> {
  const secret = secretNamed(inbox, name, choice);
  refuseMistaken(secret, pasted);
  const result = await setSecret(secret, pasted);

  const tenant = choice.tenant?.trim();
  if (!choice.api && mayBeOffered(inbox, name)) await inbox.store.secretOffers.forget(name);
  const earlier = result === 'set' ? [] : await secret.countingBeside(pasted);
  return {
    name,
    ...(tenant && { tenant, url: publicUrlOf(inbox, sourceNamed(inbox, name), tenant) }),
    result,
    earlier: earlier.map(({ generation, createdAtMs, untilMs }) => ({
      generation,
      setAt: new Date(createdAtMs).toISOString(),
      until: new Date(untilMs).toISOString(),
    })),
  };
}

/** Refuses a value that could never verify, since setting it would push out one that does. */
export async function setSecret(secret: NamedSecret, pasted: string): Promise<SetResult> {
  const value = pasted.trim();
  if (!value) throw new UserError(`nothing was changed; ${secret.description} is empty`);
  const form = secret.formIfUnfit(value);
  if (form) throw new UserError(`nothing was changed; ${secret.description} must be ${form}`);
  return secret.set(value);
}

/** Also after `revealToken` has been taken out of the config. */
function mayBeOffered({ config }: Inbox, name: string): boolean {
  const source = config.sources[name];
  if (!source || source.tenantSecrets) return false;
  return source.provider.revealToken || handshakesOf(source.provider).some(({ token }) => token !== undefined);
}
