import { buildSchema } from 'graphql';
import { connectionTypes } from './graphql-server';

const PAGE = 'first: Int, after: String, reverse: Boolean = false';
const STORED = 'id: ID!, legacyResourceId: UnsignedInt64!, createdAt: DateTime!, updatedAt: DateTime!';

/** A part of the Admin API's schema, with the names and types of version 2026-10. */
export const shopifySchema = buildSchema(`
  schema { query: QueryRoot, mutation: Mutation }
  scalar DateTime scalar Decimal scalar HTML scalar Money scalar UnsignedInt64 scalar URL

  type QueryRoot {
    shop: Shop!
    node(id: ID!): Node
    order(id: ID!): Order
    product(id: ID!): Product
    customer(id: ID!): Customer
    orders(${PAGE}, query: String, sortKey: OrderSortKeys = PROCESSED_AT): OrderConnection!
    products(${PAGE}, query: String, sortKey: ProductSortKeys = ID): ProductConnection!
    customers(${PAGE}, query: String, sortKey: CustomerSortKeys = ID): CustomerConnection!
    events(${PAGE}, query: String, sortKey: EventSortKeys = ID): EventConnection
    webhookSubscription(id: ID!): WebhookSubscription
    webhookSubscriptions(${PAGE}, topics: [WebhookSubscriptionTopic!], uri: String): WebhookSubscriptionConnection!
  }
  type Mutation {
    webhookSubscriptionCreate(
      topic: WebhookSubscriptionTopic!, webhookSubscription: WebhookSubscriptionInput!
    ): WebhookSubscriptionCreatePayload
    webhookSubscriptionUpdate(id: ID!, webhookSubscription: WebhookSubscriptionInput!): WebhookSubscriptionUpdatePayload
  }
  ${connectionTypes('Order', 'Product', 'Customer', 'LineItem', 'ProductVariant', 'Event', 'WebhookSubscription')}
  enum OrderSortKeys { CREATED_AT ID PROCESSED_AT UPDATED_AT }
  enum ProductSortKeys { CREATED_AT ID UPDATED_AT }
  enum CustomerSortKeys { CREATED_AT ID UPDATED_AT }
  enum EventSortKeys { CREATED_AT ID }

  interface Node { id: ID! }
  type Shop { id: ID!, name: String!, myshopifyDomain: String! }
  enum CurrencyCode { EUR USD }
  type MoneyV2 { amount: Decimal!, currencyCode: CurrencyCode! }
  type MoneyBag { shopMoney: MoneyV2!, presentmentMoney: MoneyV2! }
  type Attribute { key: String!, value: String }
  type MailingAddress {
    name: String, firstName: String, lastName: String, company: String, phone: String, address1: String
    address2: String, city: String, zip: String, province: String, provinceCode: String, country: String
  }

  type Order implements Node {
    ${STORED}
    processedAt: DateTime!, cancelledAt: DateTime, closedAt: DateTime, cancelReason: OrderCancelReason
    name: String!, number: Int!, confirmationNumber: String, email: String, phone: String, note: String
    tags: [String!]!, test: Boolean!, confirmed: Boolean!, taxesIncluded: Boolean!, sourceName: String
    displayFinancialStatus: OrderDisplayFinancialStatus, displayFulfillmentStatus: OrderDisplayFulfillmentStatus!
    currencyCode: CurrencyCode!, presentmentCurrencyCode: CurrencyCode!, customAttributes: [Attribute!]!
    totalPriceSet: MoneyBag!, subtotalPriceSet: MoneyBag, totalTaxSet: MoneyBag, totalDiscountsSet: MoneyBag
    currentTotalPriceSet: MoneyBag!, currentSubtotalPriceSet: MoneyBag!, currentTotalTaxSet: MoneyBag!
    currentTotalDiscountsSet: MoneyBag!, totalShippingPriceSet: MoneyBag!, totalOutstandingSet: MoneyBag!
    customer: Customer, billingAddress: MailingAddress, shippingAddress: MailingAddress
    lineItems(${PAGE}): LineItemConnection!
  }
  enum OrderCancelReason { CUSTOMER DECLINED FRAUD INVENTORY OTHER STAFF }
  enum OrderDisplayFinancialStatus { AUTHORIZED EXPIRED PAID PARTIALLY_PAID PARTIALLY_REFUNDED PENDING REFUNDED VOIDED }
  enum OrderDisplayFulfillmentStatus { FULFILLED PARTIALLY_FULFILLED RESTOCKED UNFULFILLED }
  type LineItem {
    id: ID!, name: String!, title: String!, quantity: Int!, sku: String, variantTitle: String, vendor: String
    originalUnitPriceSet: MoneyBag!, product: Product, variant: ProductVariant
  }

  type Product implements Node {
    ${STORED}
    publishedAt: DateTime, title: String!, handle: String!, descriptionHtml: HTML!, vendor: String!
    productType: String!, status: ProductStatus!, tags: [String!]!, templateSuffix: String
    variants(${PAGE}): ProductVariantConnection!
  }
  enum ProductStatus { ACTIVE ARCHIVED DRAFT UNLISTED }
  type ProductVariant {
    ${STORED}
    title: String!, sku: String, barcode: String, price: Money!, compareAtPrice: Money, inventoryQuantity: Int
  }

  type Customer implements Node {
    ${STORED}
    firstName: String, lastName: String, displayName: String!, note: String, tags: [String!]!, state: CustomerState!
    email: String @deprecated, phone: String @deprecated, verifiedEmail: Boolean!, taxExempt: Boolean!
    defaultEmailAddress: CustomerEmailAddress, defaultPhoneNumber: CustomerPhoneNumber, defaultAddress: MailingAddress
    numberOfOrders: UnsignedInt64!, amountSpent: MoneyV2!, locale: String!
  }
  enum CustomerState { DECLINED DISABLED ENABLED INVITED }
  type CustomerEmailAddress { emailAddress: String! }
  type CustomerPhoneNumber { phoneNumber: String! }

  interface Event { id: ID!, action: String!, createdAt: DateTime! }
  type BasicEvent implements Event {
    id: ID!, action: String!, createdAt: DateTime!, subjectId: ID!, subjectType: EventSubjectType!
  }
  enum EventSubjectType { CUSTOMER ORDER PRODUCT }

  type WebhookSubscription {
    ${STORED}
    topic: WebhookSubscriptionTopic!, uri: String!, format: WebhookSubscriptionFormat!, apiVersion: ApiVersion!
    filter: String, includeFields: [String!]!, metafieldNamespaces: [String!]!
    endpoint: WebhookSubscriptionEndpoint! @deprecated
  }
  union WebhookSubscriptionEndpoint = WebhookHttpEndpoint | WebhookEventBridgeEndpoint | WebhookPubSubEndpoint
  type WebhookHttpEndpoint { callbackUrl: URL! }
  type WebhookEventBridgeEndpoint { arn: ARN! }
  type WebhookPubSubEndpoint { pubSubProject: String!, pubSubTopic: String! }
  scalar ARN
  type ApiVersion { handle: String!, displayName: String!, supported: Boolean! }
  input WebhookSubscriptionInput { uri: String, callbackUrl: URL @deprecated, format: WebhookSubscriptionFormat }
  type WebhookSubscriptionCreatePayload { webhookSubscription: WebhookSubscription, userErrors: [UserError!]! }
  type WebhookSubscriptionUpdatePayload { webhookSubscription: WebhookSubscription, userErrors: [UserError!]! }
  type UserError { field: [String!], message: String! }
  enum WebhookSubscriptionFormat { JSON XML }
  enum WebhookSubscriptionTopic {
    APP_UNINSTALLED CARTS_CREATE CARTS_UPDATE CHECKOUTS_CREATE CHECKOUTS_DELETE CHECKOUTS_UPDATE COLLECTIONS_CREATE
    COLLECTIONS_DELETE COLLECTIONS_UPDATE CUSTOMERS_CREATE CUSTOMERS_DELETE CUSTOMERS_DISABLE CUSTOMERS_ENABLE
    CUSTOMERS_UPDATE DRAFT_ORDERS_CREATE DRAFT_ORDERS_DELETE DRAFT_ORDERS_UPDATE FULFILLMENTS_CREATE
    FULFILLMENTS_UPDATE INVENTORY_ITEMS_CREATE INVENTORY_ITEMS_DELETE INVENTORY_ITEMS_UPDATE INVENTORY_LEVELS_UPDATE
    ORDERS_CANCELLED ORDERS_CREATE ORDERS_DELETE ORDERS_EDITED ORDERS_FULFILLED ORDERS_PAID
    ORDERS_PARTIALLY_FULFILLED ORDERS_UPDATED PRODUCTS_CREATE PRODUCTS_DELETE PRODUCTS_UPDATE REFUNDS_CREATE
    SHOP_UPDATE
  }
`);
