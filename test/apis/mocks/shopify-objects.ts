import type { Version } from './object-history';

/** Shopify's times count whole seconds. */
export const utc = (ms: number) => `${new Date(ms).toISOString().slice(0, 19)}Z`;
/** A webhook has the shop's zone where the API has UTC, so the two agree only as times. */
const local = (ms: number) => utc(ms - 5 * 3_600_000).replace('Z', '-05:00');

const typeName = (kind: string) => kind[0].toUpperCase() + kind.slice(1);
export const gidOf = ({ kind, id }: Version) => `gid://shopify/${typeName(kind)}/${id}`;

const EMAIL = 'buyer@example.com';
const TAGS = ['new', 'sample'];
const money = (amount: string) => ({ amount, currencyCode: 'USD' });
const bag = (amount: string) => ({ shopMoney: money(amount), presentmentMoney: money(amount) });

function only(node: object) {
  return ({ first }) => {
    if (!(first <= 250) || first === null) throw new Error('first must be given, and at most 250');
    const pageInfo = { hasNextPage: false, hasPreviousPage: false };
    return { nodes: [node], edges: [{ cursor: 'only', node }], pageInfo };
  };
}

/** The object as GraphQL shows it. */
export function nodeOf(version: Version): object {
  const { kind, id, number, note } = version;
  const times = { createdAt: utc(version.createdAt), updatedAt: utc(version.updatedAt) };
  const shared = { __typename: typeName(kind), id: gidOf(version), legacyResourceId: id, ...times, tags: TAGS };
  if (kind === 'product') {
    const variant = { id: `gid://shopify/ProductVariant/${number}`, legacyResourceId: String(number), ...times };
    return {
      ...shared,
      title: note || 'Mug',
      handle: `mug-${number}`,
      descriptionHtml: `<p>${note}</p>`,
      vendor: 'Example',
      productType: 'Kitchen',
      status: 'ACTIVE',
      variants: only({ ...variant, title: 'Default Title', price: '42.00' }),
    };
  }
  if (kind === 'customer') {
    return {
      ...shared,
      note,
      displayName: EMAIL,
      email: EMAIL,
      defaultEmailAddress: { emailAddress: EMAIL },
      state: 'ENABLED',
      verifiedEmail: true,
      taxExempt: false,
      numberOfOrders: '1',
      amountSpent: money('42.0'),
      locale: 'en',
    };
  }
  // An amount here has no fixed number of decimals, unlike a webhook's.
  const [total, zero] = [bag('42.0'), bag('0.0')];
  const item = { id: `gid://shopify/LineItem/${number}`, name: 'Mug', title: 'Mug', quantity: 1 };
  return {
    ...shared,
    note,
    processedAt: times.createdAt,
    name: `#${1000 + number}`,
    number: 1000 + number,
    email: EMAIL,
    test: false,
    confirmed: true,
    taxesIncluded: false,
    customAttributes: [],
    displayFinancialStatus: 'PAID',
    displayFulfillmentStatus: 'UNFULFILLED',
    currencyCode: 'USD',
    presentmentCurrencyCode: 'USD',
    totalPriceSet: total,
    subtotalPriceSet: total,
    currentTotalPriceSet: total,
    currentSubtotalPriceSet: total,
    totalTaxSet: zero,
    totalDiscountsSet: zero,
    currentTotalTaxSet: zero,
    currentTotalDiscountsSet: zero,
    totalShippingPriceSet: zero,
    totalOutstandingSet: zero,
    lineItems: only({ ...item, originalUnitPriceSet: total }),
  };
}

/** The object as a webhook's body. */
export function bodyOf(version: Version): string {
  const { kind, id, number, note } = version;
  const fields = {
    order: {
      note,
      name: `#${1000 + number}`,
      order_number: 1000 + number,
      email: EMAIL,
      test: false,
      financial_status: 'paid',
      fulfillment_status: null,
      cancelled_at: null,
      currency: 'USD',
      total_price: '42.00',
      subtotal_price: '42.00',
      total_tax: '0.00',
      line_items: [{ id: number, title: 'Mug', quantity: 1, price: '42.00' }],
    },
    product: {
      title: note || 'Mug',
      handle: `mug-${number}`,
      body_html: `<p>${note}</p>`,
      vendor: 'Example',
      product_type: 'Kitchen',
      status: 'active',
    },
    customer: { note, email: EMAIL, first_name: null, last_name: null, state: 'enabled', verified_email: true },
  }[kind];
  const rest = JSON.stringify({
    admin_graphql_api_id: gidOf(version),
    created_at: local(version.createdAt),
    updated_at: local(version.updatedAt),
    tags: TAGS.join(', '),
    ...fields,
  });
  // The id is a number that a double may not hold.
  return `{"id":${id},${rest.slice(1)}`;
}
