import { existsSync, watchFile } from 'node:fs';
import path from 'node:path';
import { quote } from 'shell-quote';
import { findConfigFile, loadConfigSync } from '../config/load';
import { packageManagerOf } from '../config/package-manager';
import { startConsole } from '../console/server';
import { protectDataDirectory } from '../local/engines/data-privacy';
import { LocalInbox } from '../local/local-inbox';
import { narrator } from '../local/narrator';
import { printable } from '../model/printable';
import { type Inbox, openInbox } from '../operations/inbox';
import { sampleCommand } from '../operations/sample-command';
import { inboxStatus } from '../operations/status';
import { findDataDir } from './data-dir';
import { hasColour, note, paint, table } from './output';
import { ENDING_SIGNALS } from './signals';

export interface DevOptions {
  readonly config?: string;
  readonly port: number;
  readonly dataDir?: string;
}

/** Starts the local inbox and its console, which then run until a signal ends the process. */
export async function runDev({ config: given, port, dataDir = findDataDir() }: DevOptions): Promise<Inbox> {
  // One that is there already holds secrets, whether or not this start succeeds. A new one waits for a good config.
  const isNew = !existsSync(dataDir);
  if (!isNew) protectDataDirectory(dataDir);
  const file = given ?? findConfigFile();
  const config = loadConfigSync(file);
  if (isNew) protectDataDirectory(dataDir);

  const target = dataDir === findDataDir() ? '--local' : `--local --data-dir ${quote([dataDir])}`;
  const log = narrator((line) => process.stdout.write(line), hasColour);
  const local = await LocalInbox.start({
    config,
    port,
    dataDir: path.resolve(dataDir),
    isForTests: false,
    reader: { cliFlags: target },
    log,
    onDiskFailure({ message }) {
      note(`error: ${printable(message)}`);
      // Nothing more can be written, and the data directory is made to survive a kill.
      process.exit(1);
    },
  });
  const inbox = (): Inbox => openInbox(local.connection());
  const page = await startConsole(inbox, { targetFlags: target, home: `dev ${path.resolve(dataDir)}` });

  let reloading = Promise.resolve();
  watchFile(file, { interval: 300 }, () => {
    reloading = reloading
      .then(() => local.deploy(loadConfigSync(file)))
      .then(
        () => log({ level: 'info', message: 'reloaded', detail: file }),
        (error: Error) =>
          log({ level: 'error', message: 'not-reloaded', detail: error.message.replace(/\n\s*/g, ' ') }),
      );
  });
  for (const signal of ENDING_SIGNALS) {
    process.once(signal, () => Promise.allSettled([page.close(), local.stop()]).then(() => process.exit()));
  }

  local.begin();

  const { sources, destinations, secretsNotSet, endpoints } = await inboxStatus(inbox());
  // The table shows the sources' secrets, so one stands for all. Nothing else shows that a destination would fail.
  const toSet = secretsNotSet.filter((name, index) => index === 0 || destinations.some((one) => one.name === name));
  const { exec } = packageManagerOf('.');
  const lines = [
    `${paint.bold('webhook-inbox')} is listening on ${inbox().baseUrl}, with its config in ${file} and its data in ${dataDir}`,
    ...Object.entries(endpoints?.postgres ?? {}).map(([name, url]) => `Embedded database ${name}: ${url}`),
    `Console: ${paint.cyan(page.url)}\n`,
    table(
      ['SOURCE', 'URL', 'SECRET'],
      sources.map(({ name, url, secret }) => [name, url, secret.replace('-', ' ')]),
    ),
    `\nSend a sample:  ${exec('webhook-inbox')} ${sampleCommand(inbox())} ${target}`,
    ...toSet.map((name) => `Set a secret:   ${exec('webhook-inbox secrets set')} ${name} ${target}`),
  ];
  process.stdout.write(`${lines.join('\n')}\n\n`);
  return inbox();
}
