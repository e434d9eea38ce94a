import { PermanentError } from '../handler/permanent-error';
import { errorName, UserError } from '../model/errors';
import { isSendable } from '../model/headers';
import { loggable } from '../model/logged-error';
import { retryAfterMs } from '../model/retry-after';
import { maskSecrets } from '../model/secret-mask';
import { DAY_MS } from '../model/time-units';
import { looksLikeCredential } from '../providers/read/credential-names';
import { withoutValues } from '../providers/read/echoes';
import type { Draft } from '../providers/schemes/draft';
import type { Runtime } from '../runtime/runtime';
import { type Call, RetryAfterError } from './call';
import { type Endpoint, requestFor } from './http-request';

const MAX_REPLY_BYTES = 200;
/** Secrets are masked in this much, and only then is it cut. */
const READ_BYTES = 4096;
const MAX_RETRY_AFTER_MS = DAY_MS;

/** Sends an event to an HTTP destination, and judges the reply. */
export async function postEvent({ fetch, clock, hints }: Runtime, endpoint: Endpoint, call: Call): Promise<string> {
  const { outsideNow = clock.now } = clock;
  const draft = await requestFor(endpoint, call, hints, outsideNow());
  const { method, url, headers, body } = draft;
  const [unfit] = Object.entries(headers).find(([name, value]) => !isSendable(name, value)) ?? [];
  if (unfit)
    throw new UserError(`the header ${unfit} would hold a line break or a character beyond Latin-1; check its secret`);

  const init = { method, headers, signal: call.context.signal, ...(method === 'POST' && { body }) };
  const response = await fetch(url, { ...init, redirect: 'manual' }).catch((error: unknown) => {
    // fetch reports a route that is down as a TypeError, and that name alone in the log reads as a bug.
    throw errorName(error) === 'TypeError' ? loggable(error as Error, 'the request failed') : error;
  });
  const { status } = response;
  const secrets = secretsIn(draft, endpoint);
  const text = Buffer.from(maskSecrets(withoutValues(await startOf(response), secrets), secrets));
  const reply = `HTTP ${status} ${text.toString('utf8', 0, MAX_REPLY_BYTES)}`.trim();
  if (response.ok) return reply;
  const isRefusal = status >= 400 && status < 500 && status !== 408 && status !== 429;
  // A provider tries again after any reply, so its routes answer 404 during a deploy, and 400 for a wrong secret.
  if (isRefusal && !call.destination.signsAsProvider) throw loggable(new PermanentError(reply), `HTTP ${status}`);
  const hint = status < 400 ? '; redirects are not followed, so give "http" the final URL' : '';
  const askedMs = retryAfterMs(response.headers, outsideNow()) ?? 0;
  throw loggable(new RetryAfterError(reply + hint, Math.min(askedMs, MAX_RETRY_AFTER_MS)), `HTTP ${status}${hint}`);
}

/** What the attempt's record must not hold, should the reply quote the request. */
function secretsIn({ headers }: Draft, { signingKeys, secrets }: Endpoint): string[] {
  const credentials = Object.entries(headers).filter(([name]) => looksLikeCredential(name));
  const tokens = credentials.map(([, value]) => value.split(' ').at(-1) ?? '').filter(({ length }) => length >= 8);
  return [...signingKeys, ...secrets.values(), ...tokens];
}

/** The status has decided already, so a body that is endless, slow or cut off changes nothing. */
async function startOf(response: Response): Promise<string> {
  const reader = response.body?.getReader();
  const giveUp = setTimeout(() => reader?.cancel().catch(() => undefined), 250);
  const first = await reader?.read().catch(() => undefined);
  clearTimeout(giveUp);
  await reader?.cancel().catch(() => undefined);
  return new TextDecoder().decode(first?.value?.subarray(0, READ_BYTES));
}
