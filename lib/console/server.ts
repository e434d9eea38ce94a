import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import path from 'node:path';
import { PACKAGE_ROOT } from '../config/modules';
import { type LoopbackServer, listen, type Responder } from '../local/http-server';
import { errorName } from '../model/errors';
import { explainError } from '../operations/explain-error';
import type { Inbox } from '../operations/inbox';
import { type Route, reads, writes } from './api';
import { hasToken, isOwnOrigin, SECURITY_HEADERS } from './guard';
import { Plans } from './plans';
import { listenAtHome } from './port';
import { InboxStopped, reachOf } from './reach';

export interface ConsoleOptions {
  /** @default one that follows from `home` */
  readonly port?: number;
  /** The CLI's flags for this inbox, so that a command copied from the page acts on no other. */
  readonly targetFlags: string;
  /** Tells this console from all others, and is the same at each start. */
  readonly home: string;
}

interface Reply {
  readonly status: number;
  readonly type: string;
  readonly body: string | Buffer;
}

const PAGE_DIR = path.join(PACKAGE_ROOT, 'dist', 'console');
const ASSET_TYPES = new Map([
  ['/app.js', 'text/javascript; charset=utf-8'],
  ['/app.css', 'text/css; charset=utf-8'],
  ['/inter.woff2', 'font/woff2'],
  ['/icon.svg', 'image/svg+xml'],
]);
const ROUTES = new Map<string, Route>([
  ...Object.entries(reads).map(([name, route]): [string, Route] => [`GET /api/${name}`, route]),
  ...Object.entries(writes).map(([name, route]): [string, Route] => [`POST /api/${name}`, route]),
]);

/** Serves the console on 127.0.0.1. The token is in the fragment of `url`, which browsers send nowhere. */
export async function startConsole(inbox: () => Inbox, options: ConsoleOptions): Promise<LoopbackServer> {
  const { port, targetFlags, home } = options;
  const token = randomBytes(24).toString('base64url');
  const plans = new Plans();
  const reach = reachOf(inbox);

  async function answer({ method, url = '', headers }: IncomingMessage): Promise<Reply> {
    if (!isOwnOrigin(headers)) return failure(403, 'the console answers only its own page, at 127.0.0.1 or localhost');
    const { pathname, searchParams } = new URL(`http://127.0.0.1${url}`);
    if (method === 'GET' && !pathname.startsWith('/api/')) return asset(pathname);
    if (!hasToken(headers, token)) return failure(401, 'open the console from the link that it printed');

    const route = ROUTES.get(`${method} ${pathname}`);
    if (!route) return failure(404, `the console has no ${method} ${pathname}`);
    const input = Object.fromEntries(searchParams);
    return json(200, await reach((inbox) => route.run({ inbox, plans, targetFlags, home }, input)));
  }

  const respond: Responder = async (request, response) => {
    const { status, type, body } = await answer(request).catch((error: unknown) =>
      failure(statusOf(error), explainError(error)),
    );
    response.writeHead(status, { ...SECURITY_HEADERS, 'content-type': type }).end(body);
  };
  const server = await (port === undefined ? listenAtHome(respond, home) : listen(respond, port));
  return { url: `${server.url}/#token=${token}`, close: server.close };
}

function statusOf(error: unknown): number {
  if (error instanceof InboxStopped) return 503;
  return errorName(error) === 'UserError' ? 400 : 500;
}

/** The page holds no data, so it needs no token. Any path that is no file is one of its views. */
async function asset(pathname: string): Promise<Reply> {
  const type = ASSET_TYPES.get(pathname);
  const body = await readFile(path.join(PAGE_DIR, type ? pathname : 'index.html'));
  return { status: 200, type: type ?? 'text/html; charset=utf-8', body };
}

function failure(status: number, error: string): Reply {
  return json(status, { error });
}

function json(status: number, value: unknown): Reply {
  return { status, type: 'application/json', body: JSON.stringify(value ?? null) };
}
