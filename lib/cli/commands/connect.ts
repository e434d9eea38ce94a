import type { Command } from 'commander';
import { callsProvider } from '../../config/source-traits';
import { printable } from '../../model/printable';
import { connectable, planConnect } from '../../operations/connect/plan';
import { askSecret, confirm, withConsent } from '../ask';
import { connect } from '../connect';
import { examples } from '../options';
import { note, report } from '../output';

interface ConnectOptions {
  readonly url?: string;
  readonly events?: string[];
  readonly askKey?: boolean;
  readonly dryRun?: boolean;
}

export function addConnect(program: Command): void {
  withConsent(
    program
      .command('connect')
      .description("register or mend a source's webhook endpoint at its provider, and store its secret"),
  )
    .argument('<source>')
    .option('--url <url>', "where the provider should send, as a proxy or a tunnel (default: the source's own URL)")
    .option('--events <types...>', 'subscribe to these (default: add what the destinations take)')
    .option('--ask-key', "ask for an API key to use just this once, instead of the source's own")
    .addHelpText('after', examples('connect stripe', 'connect github --events issues pull_request --dry-run'))
    .action(async (source: string, { url, events, askKey, dryRun = false }: ConnectOptions, command: Command) => {
      const inbox = await connect(command);
      const asksForKey = !callsProvider(connectable(inbox, source)) || askKey;
      const apiKey = asksForKey
        ? await askSecret(`an API key that may manage ${source}'s webhooks (it is not stored)`)
        : undefined;
      const types = events?.flatMap((typed) => typed.split(/[\s,]+/)).filter(Boolean);
      const { apply, ...plan } = await planConnect(inbox, { source, url, events: types, apiKey });

      const { steps, cautions } = plan;
      const lines = [...steps.map((step) => `${step}.`), ...cautions].map(printable).join('\n');
      const asItIs = [`The provider already sends ${source}'s webhooks to ${plan.url}; nothing needs changing.`, lines];
      if (steps.length > 0 && !dryRun) {
        note(lines);
        await confirm(command, 'Go ahead?');
      }
      if (!dryRun) await apply();
      report(command, { source, ...plan, dryRun }, () => {
        if (steps.length === 0) return asItIs.filter(Boolean).join('\n');
        return dryRun ? lines : `The provider now sends ${source}'s webhooks to ${plan.url}.`;
      });
    });
}
