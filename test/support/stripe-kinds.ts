import {
  type Fields,
  ignored,
  isBooleanText,
  isText,
  isWithin,
  matching,
  type Rule,
  type Rules,
  shaped,
} from './call-rules';
import { V1_PAGING } from './stripe-calls';

interface Kind {
  readonly prefix: string;
  /** The event of a change. */
  readonly type: string;
  readonly fields?: Fields;
  readonly filters: Rules;
}

export function rangeOf(bound: Rule): Rule {
  return shaped({ gt: bound, gte: bound, lt: bound, lte: bound });
}

// Ten digits, so that milliseconds are refused.
const isSeconds = matching(/^\d{1,10}$/);

export const V1_LISTING: Rules = { ...V1_PAGING, created: (value) => isSeconds(value) || rangeOf(isSeconds)(value) };

const money = { amount: 4200, currency: 'usd' };
const status = isText;
const active = isBooleanText;

export const STRIPE_KINDS: Record<string, Kind> = {
  customer: { prefix: 'cus', type: 'customer.updated', filters: ignored('email test_clock') },
  invoice: {
    prefix: 'in',
    type: 'invoice.updated',
    fields: { status: 'draft', amount_due: 4200, currency: 'usd' },
    filters: { status, ...ignored('collection_method customer customer_account due_date subscription') },
  },
  subscription: {
    prefix: 'sub',
    type: 'customer.subscription.updated',
    fields: { status: 'active' },
    filters: {
      status: matching(/^(active|all|canceled|ended|incomplete|incomplete_expired|past_due|paused|trialing|unpaid)$/),
      ...ignored('automatic_tax collection_method current_period_end current_period_start'),
      ...ignored('customer customer_account plan price test_clock'),
    },
  },
  payment_intent: {
    prefix: 'pi',
    type: 'payment_intent.amount_capturable_updated',
    fields: { ...money, status: 'requires_capture' },
    filters: ignored('customer customer_account'),
  },
  charge: {
    prefix: 'ch',
    type: 'charge.updated',
    fields: { ...money, status: 'succeeded' },
    filters: ignored('customer payment_intent transfer_group'),
  },
  refund: {
    prefix: 're',
    type: 'refund.updated',
    fields: { ...money, status: 'pending' },
    filters: ignored('charge payment_intent'),
  },
  dispute: {
    prefix: 'du',
    type: 'charge.dispute.updated',
    fields: { ...money, status: 'needs_response' },
    filters: ignored('charge payment_intent'),
  },
  payout: {
    prefix: 'po',
    type: 'payout.updated',
    fields: { ...money, status: 'pending' },
    filters: { status, ...ignored('arrival_date destination') },
  },
  product: {
    prefix: 'prod',
    type: 'product.updated',
    fields: { active: true, name: 'Plan' },
    filters: { active, ...ignored('ids shippable type url') },
  },
  price: {
    prefix: 'price',
    type: 'price.updated',
    fields: { active: true, unit_amount: 4200, currency: 'usd' },
    filters: { active, ...ignored('currency lookup_keys product recurring type') },
  },
  'checkout.session': {
    prefix: 'cs',
    type: 'checkout.session.completed',
    fields: { status: 'complete', amount_total: 4200 },
    filters: {
      status,
      ...ignored('customer customer_account customer_details payment_intent payment_link subscription'),
    },
  },
  account: { prefix: 'acct', type: 'account.updated', fields: { charges_enabled: true }, filters: {} },
};

export function isCreatedIn(seconds: number, created: Fields | string = {}): boolean {
  return typeof created === 'string' ? seconds === Number(created) : isWithin(seconds, created, Number);
}

/** Cancelled subscriptions and inactive prices are listed only on request, and no call lists prices of both sorts. */
export function isSelected(object: Fields, params: Fields): boolean {
  if (object.deleted || !isCreatedIn(object.created ?? 0, params.created)) return false;
  const wantsActive = params.active ?? (object.object === 'price' ? 'true' : undefined);
  if (wantsActive !== undefined && String(object.active ?? true) !== wantsActive) return false;
  if (params.status === undefined) return object.object !== 'subscription' || object.status !== 'canceled';
  if (params.status === 'ended') return ['canceled', 'incomplete_expired'].includes(object.status);
  return params.status === object.status || (params.status === 'all' && object.object === 'subscription');
}
