import { orElse } from '../model/errors';
import { identifier } from './sql';

/** Where a database is, and how to sign in. */
export interface Address {
  readonly host: string;
  readonly port: number;
  readonly user: string;
  readonly password: string;
  readonly database: string;
  /** `if-offered` verifies too. Only a server on this machine may go without TLS unasked. */
  readonly tls: 'verify' | 'if-offered' | 'no-verify' | 'off';
  /** The authorities to trust in place of the usual ones: as PEM, or the path of a file of them. */
  readonly ca?: string;
  readonly caFile?: string;
  /** Settings for the session, as `-c search_path=billing`. */
  readonly options?: string;
  readonly applicationName?: string;
}

type Fields = Readonly<Record<string, unknown>>;

const ADDRESS_FORM =
  'a URL, as postgres://USER:PASSWORD@HOST:5432/DATABASE, or JSON with host, username and password, as RDS writes it';

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
/** What surrounds it, as in a line of .env, is passed over, and so is a line that is commented out. */
const CONNECTION_URL = /^(?!\s*#).*?(["']?)postgres(?:ql)?:\/\/(.+?)\1;?\s*$/gim;
/** User, password and the rest. People paste passwords unescaped, so one ends at the last @, unless that is in a query. */
const WITH_QUERY = /^(?:([^:@/?]*)(?::([^@/?]*))?@)?([\w.-]+(?::\d+)?\/[\w%.-]*\?\w+=\S*)$/;
const AS_PASTED = /^(?:([^:/\s]*)(?::(.*))?@)?([^\s@]+)$/;
const LOOPBACK = /^(localhost|127(\.\d+){3}|::1)$/;

// Elsewhere `require` and `prefer` take any certificate, and hosts hand out URLs with them.
const TLS_MODES = new Map<string, Address['tls']>([
  ['disable', 'off'],
  ['no-verify', 'no-verify'],
  ...['require', 'verify-ca', 'verify-full'].map((mode) => [mode, 'verify'] as const),
]);
const UNINSISTENT = ['', 'allow', 'prefer'];

/** Reads a secret. Otherwise it gives the form that the secret must have, in words that quote none of it. */
export function parseAddress(secret: string): Address | string {
  const text = secret.trim();
  const [url = '', other] = new Set([...text.matchAll(CONNECTION_URL)].map(([, , rest]) => rest));
  if (other !== undefined) return 'one URL, and it holds several';
  const fields = text.startsWith('{') ? orElse((): Fields => JSON.parse(text), undefined) : fieldsOfUrl(url);
  if (!fields) return ADDRESS_FORM;
  const read = (name: string): string => String(fields[name] ?? '');

  const [host, user] = [read('host').trim(), read('username') || read('user')];
  const port = Number(read('port') || 5432);
  if (!/^[\w.:-]+$/.test(host)) return `${ADDRESS_FORM}; it names no host`;
  if (!user) return `${ADDRESS_FORM}; it names no user`;
  if (!Number.isInteger(port) || port < 1 || port > 65_535) return `${ADDRESS_FORM}; its port is none`;
  if (!/postgres|^$/i.test(read('engine'))) return `${ADDRESS_FORM}; its engine is not PostgreSQL`;

  const mode = read('sslmode').toLowerCase();
  const tls = UNINSISTENT.includes(mode) ? (LOOPBACK.test(host) ? 'if-offered' : 'verify') : TLS_MODES.get(mode);
  if (!tls) return `${ADDRESS_FORM}; its sslmode must be verify-full, no-verify or disable`;
  return {
    ...{ host, port, user, tls },
    password: read('password'),
    // RDS's JSON has no name unless one was given when the server was made.
    database: read('dbname') || read('database') || (text.startsWith('{') ? 'postgres' : user),
    ca: (read('ca') || text).match(CERTIFICATE)?.join('\n'),
    caFile: read('sslrootcert').replace(/^system$/, '') || undefined,
    options: [read('options'), searchPathFor(read('schema'))].join(' ').trim() || undefined,
    applicationName: read('application_name') || undefined,
  };
}

/** For messages. */
export function describeAddress({ host, port }: Address): string {
  return `${host}:${port}`;
}

/** For Prisma's `schema`. Its usual one needs no setting, which PgBouncer would refuse. */
function searchPathFor(schema: string): string {
  return ['', 'public'].includes(schema) ? '' : `-c search_path=${identifier(schema).replace(/[\\\s]/g, '\\$&')}`;
}

/** Of what follows the scheme. */
function fieldsOfUrl(url: string): Fields | undefined {
  const [, user = '', password = '', rest] = WITH_QUERY.exec(url) ?? AS_PASTED.exec(url) ?? [];
  const withoutUser = `postgres://${rest?.replaceAll('#', '%23')}`;
  if (!rest || !URL.canParse(withoutUser)) return undefined;
  const { hostname, port, pathname, searchParams } = new URL(withoutUser);
  return {
    ...{ user: decoded(user), password: decoded(password), port },
    host: hostname.replace(/^\[|\]$/g, ''),
    dbname: decoded(pathname.slice(1)),
    ...Object.fromEntries(searchParams),
  };
}

/** A `%` that begins no escape stands for itself. */
function decoded(part: string): string {
  return orElse(() => decodeURIComponent(part), part);
}
