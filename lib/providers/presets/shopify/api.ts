import type { ApiDefinition, ApiObject } from '../../definition/api-definition';
import { connection, PAGE_INFO } from '../../definition/graphql';

const VERSION = '2026-10';
const path = `/admin/api/${VERSION}/graphql.json`;
const SHOP = 'shop { myshopifyDomain }';
const SAVED = 'webhookSubscription { id topic uri } userErrors { message }';
const money = (...names: string[]): string => names.map((name) => `${name}Set { shopMoney { amount } }`).join(' ');

/** Lists of lines and variants are left out, since a page of them would cost more than a query may. */
function kind(name: 'Order' | 'Product' | 'Customer', verb: string, own: string): ApiObject {
  const [one, many] = [name.toLowerCase(), `${name.toLowerCase()}s`];
  const fields = `id legacyResourceId createdAt updatedAt tags ${own}`;
  const page = `${many}(first: 50, after: $after, sortKey: UPDATED_AT, query: $query) { nodes { ${fields} } ${PAGE_INFO} }`;
  return {
    on: [`${many}/*`],
    type: `${many}/${verb}`,
    polled: true,
    partial: true,
    list: {
      ...connection(path, many),
      at: '{item.updatedAt}',
      graphql: `query($after: String, $query: String) { ${SHOP} ${page} }`,
      json: { after: '{page}', query: "updated_at:>='{since.iso}'" },
    },
    fetch: {
      path,
      graphql: `query($id: ID!) { ${SHOP} ${one}(id: $id) { ${fields} } }`,
      item: `reply.data.${one}`,
      json: { id: `gid://shopify/${name}/{id}` },
    },
    webhook: {
      headers: {
        'x-shopify-topic': '{type}',
        'x-shopify-shop-domain': '{reply.data.shop.myshopifyDomain}',
        'x-shopify-api-version': VERSION,
      },
    },
  };
}

const offered = {
  orders: 'create updated paid cancelled fulfilled partially_fulfilled delete',
  products: 'create update delete',
  customers: 'create update enable disable delete',
};

export const shopifyApi: ApiDefinition = {
  // An older app's permanent token is a key of one part.
  headers: { 'x-shopify-access-token': '{token|key}' },
  token: {
    path: '/admin/oauth/access_token',
    json: { client_id: '{key.id}', client_secret: '{key.secret}', grant_type: 'client_credentials' },
  },
  rate: '2/s',
  throttled: { 'reply.errors[0].extensions.code': 'THROTTLED' },
  objects: {
    order: kind(
      'Order',
      'updated',
      `name number email phone note test currencyCode processedAt cancelledAt cancelReason closedAt displayFinancialStatus displayFulfillmentStatus ${money('totalPrice', 'subtotalPrice', 'totalTax', 'totalDiscounts')}`,
    ),
    product: kind('Product', 'update', 'title handle descriptionHtml vendor productType status publishedAt'),
    customer: kind(
      'Customer',
      'update',
      'firstName lastName note state verifiedEmail taxExempt defaultEmailAddress { emailAddress } defaultPhoneNumber { phoneNumber }',
    ),
  },
  endpoints: {
    list: {
      ...connection(path, 'webhookSubscriptions'),
      json: { after: '{page}' },
      graphql: `query($after: String) { webhookSubscriptions(first: 100, after: $after) { nodes { id topic uri } ${PAGE_INFO} } }`,
    },
    url: '{item.uri}',
    types: 'item.topic',
    typeNames: 'constant',
    perType: true,
    incomplete: true,
    offered: Object.entries(offered).flatMap(([name, verbs]) => verbs.split(' ').map((verb) => `${name}/${verb}`)),
    secret: { value: '{key.secret}' },
    create: {
      path,
      json: { topic: '{type}', uri: '{url}' },
      item: 'reply.data.saved.webhookSubscription',
      graphql: `mutation($topic: WebhookSubscriptionTopic!, $uri: String!) { saved: webhookSubscriptionCreate(topic: $topic, webhookSubscription: { uri: $uri, format: JSON }) { ${SAVED} } }`,
    },
    update: {
      path,
      json: { id: '{id}', uri: '{url}' },
      graphql: `mutation($id: ID!, $uri: String!) { saved: webhookSubscriptionUpdate(id: $id, webhookSubscription: { uri: $uri }) { ${SAVED} } }`,
    },
    refusal: '{reply.data.saved.userErrors[0].message}',
  },
};
