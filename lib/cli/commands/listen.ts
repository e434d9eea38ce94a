import { type Command, InvalidArgumentError } from 'commander';
import { UserError } from '../../model/errors';
import { printable, printableJson } from '../../model/printable';
import { type Inbox, openInbox, sourceNamed } from '../../operations/inbox';
import { type Heard, listen, type Route } from '../../operations/listen';
import { routeAt } from '../../operations/route-at';
import { sendEvent } from '../../operations/send';
import { UnreachableError } from '../../operations/send-request';
import { connect } from '../connect';
import { findDataDir } from '../data-dir';
import { examples, filterOf, withFilters } from '../options';
import { note, noteTrouble, paint, printLine, wantsJson } from '../output';
import { providerModules } from '../provider-modules';

type Target = { readonly url: string } | { readonly dataDir: string | undefined };

export function addListen(program: Command): void {
  withFilters(program.command('listen'))
    .description("follow the inbox's events, and post each to a local URL as its provider would; it changes nothing")
    .requiredOption(
      '--to <url>',
      "your route; or dev for the running dev, and dev:DIR with that one's --data-dir",
      target,
    )
    .addHelpText(
      'after',
      examples(
        'listen --to localhost:3000/stripe --source stripe',
        'WEBHOOK_SECRET=whsec_… webhook-inbox listen --to localhost:3000/stripe --source stripe --since 1h',
        "listen --to dev --type 'invoice.*'",
      ),
    )
    .action(async ({ to }: { to: Target }, command: Command) => {
      const filter = filterOf(command);
      const inbox = await connect(command);
      const route = 'url' in to ? signedRoute(inbox, to.url, filter.source) : await devRoute(inbox, to.dataDir);
      const lines = await listen(inbox, filter, route, { onTrouble: noteTrouble });
      note('Waiting for events; Ctrl-C stops.');
      for await (const heard of lines) await printLine(wantsJson(command) ? printableJson(heard) : describe(heard));
    });
}

function target(typed: string): Target {
  const text = typed.trim();
  const [isDev, dataDir] = /^dev(?::(\D.*))?$/i.exec(text) ?? [];
  if (isDev) return { dataDir };
  const withHost = text.replace(/^:?(?=\d+(?:\/|$))/, 'localhost:');
  const url = withHost.includes('://') ? withHost : `http://${withHost}`;
  const { protocol = '', username, password } = URL.canParse(url) ? new URL(url) : ({} as Partial<URL>);
  if (/^https?:$/.test(protocol) && !username && !password) return { url };
  throw new InvalidArgumentError('Give a URL without a user or password, as http://localhost:3000/stripe, or dev.');
}

function signedRoute(inbox: Inbox, url: string, only: string | undefined): Route {
  const sources = only === undefined ? Object.values(inbox.config.sources) : [sourceNamed(inbox, only)];
  const given = process.env.WEBHOOK_SECRET?.trim();
  const { route, secrets } = routeAt(inbox, url, sources, given, (source) => providerModules(source, inbox.config));
  for (const [secret, names] of secrets) note(`Your route verifies ${names.join(', ')} with: ${secret}`);
  if (secrets.size > 0) note('To use the secret that it has already, set WEBHOOK_SECRET.');
  return route;
}

async function devRoute(from: Inbox, dataDir: string = findDataDir()): Promise<Route> {
  const { connectLocal } = await import('../../local/connect-local');
  const open = async (): Promise<Inbox> => openInbox(await connectLocal(dataDir));
  let dev: Inbox | undefined = await open();
  if (dev.baseUrl === from.baseUrl)
    throw new UserError(
      'that dev is the inbox which you are listening to; leave out --local, to follow the deployed one',
    );

  return async (source, asCame) => {
    try {
      dev ??= await open();
      const named = sourceNamed(dev, source);
      const request = { source, tenant: named.tenantSecrets && asCame.tenant, asCame };
      return (await sendEvent(dev, request, providerModules(named, dev.config))).status;
    } catch (error) {
      // After a restart its engines have other ports, and its config may have changed.
      dev = undefined;
      const isDown = error instanceof UserError && error.code === 'unavailable';
      throw isDown ? new UnreachableError(error.message, true) : error;
    }
  };
}

function describe({ source, id, type, status, durationMs, error, willRetry }: Heard): string {
  const tone = willRetry ? paint.yellow : status !== null && status < 300 ? paint.green : paint.red;
  const result = status === null ? printable(error ?? '') : `${durationMs} ms`;
  const time = paint.dim(new Date().toTimeString().slice(0, 8));
  const subject = printable(`${source} ${type} ${id}`);
  return `${time} ${tone(String(status ?? '---'))} ${subject}  ${result}${willRetry ? '; it will be tried again' : ''}`;
}
