import type { Command } from 'commander';
import { formatDuration } from '../../model/duration';
import { UserError } from '../../model/errors';
import { printable } from '../../model/printable';
import { type Inbox, isoTime, sourceNamed } from '../../operations/inbox';
import { refuseMistaken, secretNamed, setSecret } from '../../operations/secrets';
import { TooManySecrets } from '../../store/secret-admin';
import { MAX_EARLIER } from '../../store/secret-labels';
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
    .argument('<name>', "a source, an HTTP destination, or one of config's secrets")
    .option('--api', "set the source's API key, for refetch, reconcile, backfill and connect")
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
      const pasted = await askSecret(secret.description);
      refuseMistaken(secret, pasted);
      const result = await setSecret(inbox, secret, pasted).catch((error: unknown) => {
        throw error instanceof TooManySecrets ? explainLimit(inbox, name, error) : error;
      });
      if (!api && mayBeOffered(inbox, name)) await inbox.store.secretOffers.forget(name);
      const earlier = (await inbox.secretAdmin.countingBeside(secret, pasted)).map((version) => ({
        generation: version.generation,
        setAt: isoTime(version.createdAtMs),
        until: isoTime(version.untilMs),
      }));
      const headline = {
        set: `Set ${secret.description}.`,
        rotated: `Rotated ${secret.description}.`,
        unchanged: `That is ${secret.description} already; nothing was changed.`,
      }[result];
      report(command, { name, result, earlier }, () => {
        if (earlier.length === 0) return result === 'rotated' ? `${headline} No earlier one counts.` : headline;
        return [
          headline,
          ...earlier.map(
            ({ setAt, until }) => `The one set at ${shortTime(setAt)} still counts until ${shortTime(until)}.`,
          ),
          `To end ${earlier.length === 1 ? 'it' : 'them'} sooner, run: ${retireCommand(inbox, name)}`,
        ].join('\n');
      });
    });

  secrets
    .command('retire')
    .description('stop accepting every earlier secret, before its overlap ends')
    .argument('<name>', 'a source or an HTTP destination')
    .addHelpText('after', examples('secrets retire stripe'))
    .action(async (name: string, _options, command: Command) => {
      const inbox = await connect(command);
      const retired = await inbox.secretAdmin.retire(secretNamed(inbox, name).id);
      const when = inbox.endpoints ? '' : ' Running functions drop them within a minute.';
      report(command, { name, retired }, () =>
        retired ? `Retired the earlier secrets of ${name}.${when}` : `${name} has no earlier secret.`,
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

function retireCommand({ runtime }: Inbox, name: string): string {
  return runtime.hints.command(`secrets retire ${name}`);
}

function explainLimit(inbox: Inbox, name: string, { untilMs }: TooManySecrets): UserError {
  return new UserError(
    `nothing was changed; ${MAX_EARLIER} earlier secrets of ${name} still count, which is the limit, and any of them may be in use. ` +
      `Wait until the oldest ends at ${shortTime(isoTime(untilMs))}, or end them all with: ${retireCommand(inbox, name)}`,
  );
}

/** Also after `revealToken` has been taken out of the config. */
function mayBeOffered({ config }: Inbox, name: string): boolean {
  const { revealToken, handshake } = config.sources[name]?.provider ?? {};
  return revealToken || (typeof handshake === 'object' && handshake.token !== undefined);
}
