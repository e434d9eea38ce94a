import type { Command } from 'commander';
import { formatDuration } from '../../model/duration';
import { UserError } from '../../model/errors';
import { printable } from '../../model/printable';
import { type Inbox, isoTime, sourceNamed } from '../../operations/inbox';
import { secretNamed, setSecret } from '../../operations/secrets';
import { OFFER_LIFETIME_MS } from '../../store/secret-offers';
import { askSecret } from '../ask';
import { connect } from '../connect';
import { examples } from '../options';
import { note, report, shortTime, wantsJson } from '../output';

export function addSecrets(program: Command): void {
  const secrets = program.command('secrets').description('set and retire secrets and API keys');

  secrets
    .command('set')
    .description('set or rotate a secret, from a hidden prompt or standard input')
    .argument('<name>', 'a source or an HTTP destination')
    .option('--api', "set the source's API key, for refetch and reconcile")
    .allowExcessArguments()
    .addHelpText(
      'after',
      examples(
        'secrets set stripe',
        'secrets set stripe --api',
        'printf %s "$SECRET" | webhook-inbox secrets set github --local',
      ),
    )
    .action(async (name: string, { api }: { api?: boolean }, command: Command) => {
      if (command.args.length > 1)
        throw new UserError(
          "a secret is not taken as an argument, since the shell's history keeps those; paste it at the prompt, or pipe it in",
        );
      const inbox = await connect(command);
      const secret = secretNamed(inbox, name, api);
      const result = await setSecret(inbox, secret, await askSecret(secret.description));
      if (!api && mayBeOffered(inbox, name)) await inbox.store.secretOffers.forget(name);
      const overlap = ` The previous one still counts for ${formatDuration(secret.overlapMs)}, or until: ${inbox.runtime.hints.command(`secrets retire ${name}`)}`;
      const sentences = {
        set: `Set ${secret.description}.`,
        rotated: `Rotated ${secret.description}.${secret.overlapMs > 0 ? overlap : ''}`,
        unchanged: `That is ${secret.description} already; nothing was changed.`,
      };
      report(command, { name, result }, () => sentences[result]);
    });

  secrets
    .command('retire')
    .description('stop accepting the previous secret, before its overlap ends')
    .argument('<name>', 'a source or an HTTP destination')
    .addHelpText('after', examples('secrets retire stripe'))
    .action(async (name: string, _options, command: Command) => {
      const inbox = await connect(command);
      const retired = await inbox.secretAdmin.retire(secretNamed(inbox, name).id);
      const when = inbox.endpoints ? '' : ' Running functions drop it within a minute.';
      report(command, { name, retired }, () =>
        retired ? `Retired the previous secret of ${name}.${when}` : `${name} has no previous secret.`,
      );
    });

  secrets
    .command('token')
    .description("show the token that a handshake brought under revealToken, until the source's secret is set")
    .argument('<source>', 'a source with revealToken')
    .addHelpText('after', examples('secrets token notion'))
    .action(async (name: string, _options, command: Command) => {
      const inbox = await connect(command);
      const offer = await inbox.store.secretOffers.latest(sourceNamed(inbox, name).name);
      if (!offer) {
        throw new UserError(
          `no token is kept for ${name}. One is kept for ${formatDuration(OFFER_LIFETIME_MS)}, and only while the source has revealToken and no secret; have the provider send it again`,
        );
      }
      const { token, ip } = offer;
      const receivedAt = isoTime(offer.receivedAtMs);
      report(command, { name, token, receivedAt, ip }, () => printable(token));
      if (wantsJson(command)) return;
      note(
        `It came from ${printable(ip)} at ${shortTime(receivedAt)}, and anybody could have sent it. Once the provider has accepted it, ${inbox.runtime.hints.setSecret(name)}`,
      );
    });
}

/** Also after `revealToken` has been taken out of the config. */
function mayBeOffered({ config }: Inbox, name: string): boolean {
  const provider = config.sources[name]?.provider;
  return Boolean(provider?.revealToken || (provider?.handshake && provider.handshake.token));
}
