import { UserError } from '../../model/errors';
import { sha256Hex } from '../../model/sha256';
import { textAt } from '../../template/fields';
import { ApiRefusal } from './client';
import type { Fields } from './fields';
import { requestOf } from './request';
import type { SessionSetup } from './session';
import { TokenCache } from './token-cache';

type Holder = Pick<SessionSetup, 'runtime' | 'source' | 'apiKey'>;

/** For a token that does not say. One that ends sooner is refused once, and replaced. */
const USUAL_LIFE_S = 3_600;
/** So much of a token's life is used. */
const USED_SHARE = 0.9;

const tokens = new TokenCache();

/** The token that a key of two parts is exchanged for. It is kept until shortly before it ends. */
export async function exchangedToken(
  setup: Holder & Pick<SessionSetup, 'api' | 'definition'>,
  fields: Fields,
): Promise<string | undefined> {
  const { runtime, source, api, definition } = setup;
  const call = definition.token;
  if (!call || fields['key.secret'] === undefined) return undefined;
  return tokens.get(runtime, nameOf(setup), async () => {
    const [target, init] = requestOf(call, fields);
    const reply = await api.sendForToken(target, init, source.reconcile?.baseUrl !== undefined);
    // OAuth answers 400 to a wrong secret.
    if (reply.status === 400) {
      const fix = runtime.hints.setApiKey(source.name);
      throw new ApiRefusal(`${reply.request} answered 400; check that the API key is id:secret, then ${fix}`, 401);
    }
    const json = api.json(reply);
    const token = textAt(json, 'access_token');
    if (token === undefined) throw new UserError(`${reply.request} gave no access_token`);
    const lifeMs = (Number(textAt(json, 'expires_in')) || USUAL_LIFE_S) * 1000;
    return { token, keepMs: lifeMs * USED_SHARE };
  });
}

/** False if there was none. */
export function forgetToken(holder: Holder): boolean {
  return tokens.forget(holder.runtime, nameOf(holder));
}

function nameOf({ source, apiKey }: Holder): string {
  return `${source.name} ${sha256Hex(apiKey)}`;
}
