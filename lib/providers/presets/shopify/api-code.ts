import { textAt, valueAt } from '../../../template/fields';
import type { ApiCode } from '../../api/api-code';

/** Fields that a webhook has under the same name, in snake case. */
const ALIKE = `createdAt updatedAt processedAt cancelledAt closedAt publishedAt name email phone note test title handle
  vendor productType firstName lastName verifiedEmail taxExempt`.split(/\s+/);
const AMOUNTS = ['totalPrice', 'subtotalPrice', 'totalTax', 'totalDiscounts'];
const RENAMED = {
  admin_graphql_api_id: 'id',
  order_number: 'number',
  currency: 'currencyCode',
  body_html: 'descriptionHtml',
  email: 'defaultEmailAddress.emailAddress',
  phone: 'defaultPhoneNumber.phoneNumber',
};
/** GraphQL spells these in capitals. */
const LOWERED = {
  status: 'status',
  state: 'state',
  cancel_reason: 'cancelReason',
  financial_status: 'displayFinancialStatus',
};
const FULFILLMENT: Record<string, string> = {
  FULFILLED: 'fulfilled',
  PARTIALLY_FULFILLED: 'partial',
  RESTOCKED: 'restocked',
};

export const shopifyCode: ApiCode = {
  advise({ text }) {
    const [cost, available, rate] = ['requestedQueryCost', 'currentlyAvailable', 'restoreRate'].map((name) =>
      Number(new RegExp(`"${name}":\\s*([\\d.]+)`).exec(text)?.[1]),
    ) as [number, number, number];
    const waitMs = ((cost - available) / rate) * 1000;
    return waitMs > 0 ? { limitedForMs: waitMs } : {};
  },

  reshape(_kind, node) {
    const id = textAt(node, 'legacyResourceId');
    const fulfillment = textAt(node, 'displayFulfillmentStatus');
    const fields = [
      ...ALIKE.map((name) => [snakeCase(name), valueAt(node, name)]),
      ...AMOUNTS.map((name) => [snakeCase(name), withCents(textAt(node, `${name}Set.shopMoney.amount`))]),
      ...Object.entries(RENAMED).map(([name, path]) => [name, valueAt(node, path)]),
      ...Object.entries(LOWERED).map(([name, path]) => [
        name,
        textAt(node, path)?.toLowerCase() ?? valueAt(node, path),
      ]),
      ['fulfillment_status', fulfillment && (FULFILLMENT[fulfillment] ?? null)],
      ['tags', (valueAt(node, 'tags') as string[] | undefined)?.join(', ')],
    ];
    // A webhook's id reads as text too, where a number would be rounded.
    const own = { id: Number.isSafeInteger(Number(id)) ? Number(id) : id };
    return { ...own, ...Object.fromEntries(fields.filter(([, value]) => value !== undefined)) };
  },
};

function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

/** A webhook has "42.00" where GraphQL has "42.0". */
function withCents(amount: string | undefined): string | undefined {
  return amount?.replace(/\.\d$/, '$&0');
}
