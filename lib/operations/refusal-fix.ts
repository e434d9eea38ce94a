import { dependsOnUrl } from '../providers/definition/inspect';
import type { LogEntry } from '../runtime/log';
import type { Inbox } from './inbox';

const NO_PROOF =
  'check that the webhook has a secret at the provider, that the source names the right provider, and that nothing on the way drops headers';
const CLOCKS = 'check the sender\'s clock; if its retries keep their first signature, raise the source\'s "tolerance"';
const SENT_AGAIN = 'once that is mended, it must come again: by a retry, a poll, or a resend at the provider';

/** What to do if a refused request was the provider's. Null where the cause says it already. */
export function refusalFix(
  { config, runtime: { hints } }: Inbox,
  { reason, source = '', tenant, detail }: LogEntry,
): string | null {
  if (detail?.includes('verifyToken')) return 'give the provider and the source the same "verifyToken"';
  switch (reason) {
    case 'mismatch': {
      const signature = config.sources[source]?.provider.signature;
      const url = signature && dependsOnUrl(signature) ? 'set "publicUrl" to exactly what the provider calls, or ' : '';
      const secret = signature?.publicKey
        ? "check that the source's secret names your account or endpoint; to change it,"
        : "copy this endpoint's secret from the provider, and";
      return `${url}${secret} ${hints.setSecret(source, tenant)}`;
    }
    case 'missing':
    case 'malformed':
      return NO_PROOF;
    case 'stale':
    case 'future':
      return CLOCKS;
    case 'address':
      return 'add the address to the source\'s "allowIps"';
    case 'too-large':
      return 'ask the provider for smaller requests; its retries of this one are refused too';
    case 'unknown-source':
      return `give the provider one of the URLs in: ${hints.command('status')}`;
    case 'too-many-unknown-tenants':
      return 'strangers are trying names; if it lasts, set the source\'s "allowIps"';
    case 'secret-unreadable':
    case 'not-stored':
      return SENT_AGAIN;
    case 'fault':
      return `to see the error, pass a copy of the request to: ${hints.command(`verify ${source}`)}`;
    default:
      return null;
  }
}
