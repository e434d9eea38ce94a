import { maskedError, maskSecrets } from '../model/secret-mask';
import type { Provider } from '../providers/definition/settings';
import type { Verdict } from '../providers/read/verdict';
import { type Reception, receive } from '../providers/receive';

/** A provider module is handed the secrets, and what it throws or gives as its reason goes to the log. */
export async function receiveDiscreetly(provider: Provider, reception: Reception): Promise<Verdict> {
  if (!provider.module) return receive(provider, reception);
  const verdict = await receive(provider, reception).catch((error: unknown) => {
    throw maskedError(error, reception.secrets);
  });
  return verdict.ok ? verdict : { ...verdict, detail: maskSecrets(verdict.detail, reception.secrets) };
}
