import type { FunctionName } from '../config/function-configs';
import type { Destination } from '../config/resolved';
import { listOf } from '../model/list';
import { isJwt } from '../providers/definition/inspect';
import type { ProviderSettings } from '../providers/definition/settings';

/** Each file that holds a library for some providers. It is loaded only when one of them asks. */
const IS_NEEDED_BY: Readonly<Record<string, (provider: ProviderSettings) => unknown>> = {
  jose: ({ signature }) => signature && (isJwt(signature) || listOf(signature.publicKey).some(({ url }) => url)),
  x509: ({ signature }) => listOf(signature?.publicKey).some(({ extensions }) => extensions),
  xml: ({ unwrap, module }) => module || unwrap?.some(({ as }) => as === 'xml'),
  multipart: ({ multipart, module }) => module || multipart,
};

/** The imports that a function's bundle can do without, as esbuild's `external` takes them. */
export function unneededLibraries(kind: FunctionName, providers: readonly ProviderSettings[]): string[] {
  // A form is stored as it came, and must still open after its source has left the config.
  const opensStored = (name: string): boolean => name === 'multipart' && kind !== 'ingest';
  const unasked = Object.entries(IS_NEEDED_BY)
    .filter(([name, isNeededBy]) => !opensStored(name) && !providers.some(isNeededBy))
    .map(([name]) => name);
  const neverSigns = kind === 'ingest' && !providers.some(({ module }) => module);
  return [...unasked, ...(neverSigns ? ['json-edit'] : [])].map((name) => `./libraries/${name}-library`);
}

const CLIENTS = {
  sns: '@aws-sdk/client-sns',
  eventBus: '@aws-sdk/client-eventbridge',
  lambda: '@aws-sdk/client-lambda',
};

/** Only the processor has clients for destinations. */
export function unusedClients(kind: FunctionName, destinations: readonly Destination[]): string[] {
  const isUsed = (name: string): boolean => destinations.some(({ target }) => target.kind === name);
  return kind === 'processor' ? Object.entries(CLIENTS).flatMap(([name, client]) => (isUsed(name) ? [] : client)) : [];
}
