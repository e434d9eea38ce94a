import { GetSecretValueCommand } from '@aws-sdk/client-secrets-manager';
import type { ConfigSecret, Destination, Source } from '../config/resolved';
import { errorName, UserError } from '../model/errors';
import { loggable } from '../model/logged-error';
import { type SecretKind, secretName } from '../model/secret-names';
import { DAY_MS } from '../model/time-units';
import type { Runtime } from '../runtime/runtime';
import {
  type ReadSecret,
  SecretCache,
  type SecretReader,
  type SecretReading,
  type SecretVersion,
} from './secret-cache';
import { CURRENT, linkFrom, loanIn, MAX_EARLIER, PREVIOUS } from './secret-labels';

/** A secret, and how long a version of it counts after it was replaced. */
export interface SecretRef {
  readonly id: string;
  readonly overlapMs: number;
}

export interface StoredVersion extends SecretVersion {
  readonly createdAtMs: number;
  readonly labels: readonly string[];
}

export interface EarlierVersion extends StoredVersion {
  readonly untilMs: number;
}

type SigningSource = Pick<Source, 'name' | 'secretArn' | 'rotationOverlapMs'>;
type KeyedSource = Pick<Source, 'name' | 'apiKeyArn'>;

/** Reads secrets from Secrets Manager's own stages. */
export class Secrets {
  private readonly caches = new Map<string, SecretCache>();

  constructor(
    readonly runtime: Runtime,
    private readonly inbox: string,
  ) {}

  signingRef(source: SigningSource): SecretRef {
    return this.ref('signing', source.name, source.secretArn, source.rotationOverlapMs);
  }

  apiKeyRef(source: KeyedSource): SecretRef {
    return this.ref('api', source.name, source.apiKeyArn, 0);
  }

  destinationRef({ name, renamedFrom, target }: Destination): SecretRef {
    const arn = target.kind === 'http' ? target.secretArn : undefined;
    return this.ref('destination', renamedFrom ?? name, arn, DAY_MS);
  }

  valueRef({ name, arn }: ConfigSecret): SecretRef {
    return this.ref('value', name, arn, 0);
  }

  /** `isFamiliar` is for a request from where the source's deliveries have come. */
  signing(source: SigningSource, isFamiliar = false): SecretReader {
    return { get: () => this.cached(this.signingRef(source), 'verifying').get(isFamiliar) };
  }

  async apiKey(source: KeyedSource): Promise<string> {
    const fix = this.runtime.hints.setApiKey(source.name);
    const [key] = await this.required(this.apiKeyRef(source), `the API key of ${source.name}`, fix);
    return key;
  }

  /** The current secret, then the earlier ones while they overlap. */
  destination(destination: Destination): Promise<[string, ...string[]]> {
    const { name } = destination;
    return this.required(this.destinationRef(destination), `the secret of ${name}`, this.runtime.hints.setSecret(name));
  }

  /** One of config's `secrets`. With `isSuspect`, the last value has just been refused, and may have been rotated. */
  async value(secret: ConfigSecret, isSuspect = false): Promise<string> {
    const { name } = secret;
    const cached = await this.cached(this.valueRef(secret), 'calling').get();
    const reading = isSuspect ? await cached.recheck() : cached;
    const standIn = this.runtime.defaultSecrets?.[name];
    if (standIn !== undefined && reading.versions.length === 0 && reading.error === undefined) return standIn;
    return valuesIn(reading, `the secret ${name}`, this.runtime.hints.setSecret(name))[0];
  }

  /** One stage, past the cache. Undefined when it has no value. */
  async readStage(id: string, stage: string): Promise<StoredVersion | undefined> {
    try {
      const reply = await this.runtime.aws.secrets.send(
        new GetSecretValueCommand({ SecretId: id, VersionStage: stage }),
      );
      const value = (reply.SecretString ?? Buffer.from(reply.SecretBinary ?? []).toString()).trim();
      const { VersionId: generation = '', VersionStages: labels = [], CreatedDate } = reply;
      return value ? { value, generation, labels, createdAtMs: CreatedDate?.getTime() ?? 0 } : undefined;
    } catch (error) {
      if (errorName(error) === 'ResourceNotFoundException') return undefined;
      throw error;
    }
  }

  /** The versions before this current one that are within their overlap, newest first. It reads no others. */
  async *earlier(id: string, current: StoredVersion, overlapMs: number): AsyncGenerator<EarlierVersion> {
    const found = new Set([current.generation]);
    const followed = new Set<string>();
    let replacedAtMs = current.createdAtMs;
    for (let label = PREVIOUS; overlapMs > 0 && found.size <= MAX_EARLIER && !followed.has(label); ) {
      // A label never expires by itself.
      const untilMs = replacedAtMs + overlapMs;
      const version = this.runtime.clock.now() < untilMs && (await this.readStage(id, label));
      if (!version) return;
      // A version comes twice after a rotation between two of these reads, or after a tool has moved AWSCURRENT back.
      if (!found.has(version.generation)) yield { ...version, untilMs };
      found.add(version.generation);
      followed.add(label);
      label = linkFrom(version.generation);
      replacedAtMs = Math.min(replacedAtMs, version.createdAtMs);
    }
  }

  private ref(kind: SecretKind, owner: string, arn: string | undefined, overlapMs: number): SecretRef {
    return { id: arn ?? secretName(this.inbox, kind, owner), overlapMs };
  }

  private async required(ref: SecretRef, what: string, fix: string): Promise<[string, ...string[]]> {
    // A call that lacks the one signature which its receiver knows is refused, and that is final.
    return valuesIn(await this.cached(ref, 'calling').get(), what, fix);
  }

  /** For `calling`, a reading is whole or nothing. */
  cached(ref: SecretRef, use?: 'verifying' | 'calling'): SecretCache {
    const read: ReadSecret = async (known) => {
      const reading = await this.read(ref, known);
      if (use === 'calling' && reading.error !== undefined) throw reading.error;
      return reading;
    };
    const key = `${ref.overlapMs} ${use} ${ref.id}`;
    const cache = this.caches.get(key) ?? new SecretCache(read, this.runtime, use === 'verifying');
    this.caches.set(key, cache);
    return cache;
  }

  private async read({ id, overlapMs }: SecretRef, known: readonly SecretVersion[]): Promise<SecretReading> {
    const current = await this.readStage(id, CURRENT);
    if (!current) return { versions: [] };
    const versions: SecretVersion[] = [current];
    try {
      for await (const earlier of this.earlier(id, current, overlapMs)) versions.push(earlier);
      for (const { label, untilMs } of current.labels.flatMap((notice) => loanIn(notice) ?? [])) {
        const lent = this.runtime.clock.now() < untilMs && (await this.readStage(id, label));
        if (lent) versions.push({ ...lent, untilMs });
      }
      return { versions: withoutRepeats(versions) };
    } catch (error) {
      const kept = known[0]?.generation === current.generation ? known : [];
      return { versions: withoutRepeats([...versions, ...kept]), error };
    }
  }
}

function valuesIn({ versions, error }: SecretReading, what: string, fix: string): [string, ...string[]] {
  const [current, ...others] = versions.map(({ value }) => value);
  if (current !== undefined) return [current, ...others];
  if (error !== undefined) throw loggable(new Error(`${what} could not be read`, { cause: error }));
  throw new UserError(`${what} is not set; ${fix}`);
}

/** Of a value that was set twice, the newer version stays, since it counts for longer. */
export function withoutRepeats<Version extends SecretVersion>(newestFirst: readonly Version[]): Version[] {
  return newestFirst.filter(({ value }, index) => newestFirst.findIndex((other) => other.value === value) === index);
}
