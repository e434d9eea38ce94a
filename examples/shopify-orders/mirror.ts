import { defineHandler } from 'webhook-inbox/handler';

/** Only what an order from the API has too. A webhook's has more, such as `line_items`. */
interface Order {
  readonly financial_status?: string;
}

/** Prints each order as it now stands. A real one would write it where `orderKey` is higher than the row's. */
export default defineHandler<Order, Order>(async ({ object, origin, madeUp }) => {
  if (!object) return;
  const status = object.deleted ? 'deleted' : object.state.financial_status;
  console.log(JSON.stringify({ order: object.id, status, revision: object.revision, origin, madeUp }));
});
