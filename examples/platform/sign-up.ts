import { randomBytes } from 'node:crypto';
import { connect, type InboxClient } from 'webhook-inbox/client';

/** What a shop's owner pastes into WooCommerce's webhook settings. */
export interface WebhookSettings {
  readonly url: string;
  readonly secret: string;
}

export async function signUp(inbox: InboxClient, shop: string): Promise<WebhookSettings> {
  // Hex, since WooCommerce decodes HTML entities in a secret before it signs.
  const secret = randomBytes(24).toString('hex');
  const { url } = await inbox.secrets.set('woo', secret, { tenant: shop });
  return { url, secret };
}

let client: InboxClient | undefined;

/** The Lambda function of app.ts. Its caller must know that the shop is the user's, since this replaces its secret. */
export async function handler({ shop }: { readonly shop: string }): Promise<WebhookSettings> {
  client ??= await connect({ inbox: process.env.INBOX });
  return signUp(client, shop);
}
