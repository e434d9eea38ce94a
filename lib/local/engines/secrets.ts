import { randomUUID } from 'node:crypto';
import { CURRENT, PREVIOUS } from '../../store/secret-labels';
import { type JsonService, serviceError } from './json-protocol';
import { type Labelled, readSecretsFile, type Version, writeSecretsFile } from './secrets-file';

interface Input {
  readonly SecretId?: string;
  readonly SecretString?: string;
  readonly ClientRequestToken?: string;
  readonly VersionId?: string;
  readonly VersionStage?: string;
  readonly VersionStages?: readonly string[];
  readonly MoveToVersionId?: string;
  readonly RemoveFromVersionId?: string;
}

const MAX_LABELS = 20;
const MAX_LABEL_LENGTH = 256;

/** The part of Secrets Manager that the inbox uses. Setting a secret makes it. Without a file it lives in memory. */
export function secretsEngine(file: string | undefined, now: () => number): JsonService {
  const secrets = file ? readSecretsFile(file) : new Map<string, Labelled>();

  function save(name: string, labelled: Labelled): void {
    if (labelled.size > MAX_LABELS)
      throw serviceError('LimitExceededException', `${name} would have more than ${MAX_LABELS} labels`);
    if (file) writeSecretsFile(file, new Map(secrets).set(name, labelled));
    secrets.set(name, labelled);
  }

  return async (operation, input: Input) => {
    const Name = String(input.SecretId);
    const labelled: Labelled = secrets.get(Name) ?? new Map();
    switch (operation) {
      case 'GetSecretValue': {
        const { id, value, createdAtMs } = get(labelled, input);
        const VersionStages = labelsOf(labelled, id);
        return { Name, VersionId: id, SecretString: value, VersionStages, CreatedDate: createdAtMs / 1000 };
      }
      case 'PutSecretValue': {
        const { ClientRequestToken: id = randomUUID(), SecretString, VersionStages = [CURRENT] } = input;
        save(Name, put(labelled, { id, value: String(SecretString), createdAtMs: now() }, VersionStages));
        return { Name, VersionId: id };
      }
      case 'UpdateSecretVersionStage':
        save(Name, move(labelled, input));
        return { Name };
      case 'DescribeSecret': {
        const current = labelled.get(CURRENT);
        const stages = [...labelled.values()].map(({ id }) => [id, labelsOf(labelled, id)]);
        const LastChangedDate = current && current.createdAtMs / 1000;
        return { Name, LastChangedDate, VersionIdsToStages: Object.fromEntries(stages) };
      }
      default:
        throw serviceError('UnknownOperationException', `Local mode has no ${operation}`);
    }
  };
}

function get(labelled: Labelled, { SecretId, VersionId, VersionStage }: Input): Version {
  const version = VersionId && !VersionStage ? versionOf(labelled, VersionId) : labelled.get(VersionStage ?? CURRENT);
  if (version && (VersionId ?? version.id) === version.id) return version;
  throw serviceError('ResourceNotFoundException', `${SecretId} has no version ${VersionId ?? VersionStage ?? CURRENT}`);
}

function put(labelled: Labelled, version: Version, labels: readonly string[]): Labelled {
  if (version.id.length < 32 || version.id.length > 64) throw invalid('a token has 32 to 64 characters');
  const repeated = versionOf(labelled, version.id);
  if (repeated?.value === version.value) return labelled;
  if (repeated) throw serviceError('ResourceExistsException', `the version ${version.id} has another value`);
  // A secret's first version is its current one, whatever was asked for.
  const all = new Set(labelled.size === 0 ? [CURRENT, ...labels] : labels);
  return [...all].reduce((sofar, label) => attach(sofar, label, version), labelled);
}

function move(labelled: Labelled, { VersionStage = '', RemoveFromVersionId, MoveToVersionId }: Input): Labelled {
  const holder = labelled.get(VersionStage)?.id;
  if (holder !== RemoveFromVersionId && (RemoveFromVersionId !== undefined || holder !== MoveToVersionId))
    throw invalid(`RemoveFromVersionId must name the version that has the label ${VersionStage}`);
  if (MoveToVersionId === undefined) {
    if (holder === undefined) throw invalid('give RemoveFromVersionId or MoveToVersionId');
    if (VersionStage === CURRENT) throw invalid(`${CURRENT} can only be moved to another version`);
    return new Map([...labelled].filter(([label]) => label !== VersionStage));
  }
  const version = versionOf(labelled, MoveToVersionId);
  if (!version) throw invalid(`there is no version ${MoveToVersionId}`);
  return attach(labelled, VersionStage, version);
}

function attach(labelled: Labelled, label: string, version: Version): Labelled {
  if (!label || label.length > MAX_LABEL_LENGTH) throw invalid(`a label has 1 to ${MAX_LABEL_LENGTH} characters`);
  const next = new Map(labelled).set(label, version);
  const replaced = label === CURRENT && labelled.get(CURRENT);
  return replaced && replaced.id !== version.id ? next.set(PREVIOUS, replaced) : next;
}

function versionOf(labelled: Labelled, id: string): Version | undefined {
  return [...labelled.values()].find((version) => version.id === id);
}

function labelsOf(labelled: Labelled, id: string): string[] {
  return [...labelled].filter(([, version]) => version.id === id).map(([label]) => label);
}

function invalid(message: string): Error {
  return serviceError('InvalidParameterException', message);
}
