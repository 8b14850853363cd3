// What the practice shop can do. It has no guard against repeats: ask it to refund an order again, and it pays again.
import { setTimeout as sleep } from 'node:timers/promises';

const ORDERS = [
  { id: '1001', item: 'Kettle', total: 40 },
  { id: '1002', item: 'Desk lamp', total: 65 },
  { id: '1003', item: 'Toaster', total: 35 },
  { id: '1004', item: 'Blender', total: 89 },
  { id: '1005', item: 'Coffee grinder', total: 149 },
  { id: '1006', item: 'Espresso machine', total: 420 },
  { id: '1007', item: 'Food mixer', total: 179 },
];

/** Its refund is paid at once and answered late, which leaves time to kill the caller. */
const SLOW_ORDER = '1002';
const SLOW_MS = 120_000;

/** @type {string[]} All that the shop has done, oldest first. */
export const ledger = [];

/** @type {(line: string) => import('./server.mjs').Reply} */
function book(line) {
  ledger.push(line);
  console.log(line);
  return { status: 201, body: { entry: ledger.length } };
}

/** @type {(id: string) => (typeof ORDERS)[number]} */
function findOrder(id) {
  const order = ORDERS.find((each) => each.id === id);
  if (!order) throw new Error(`There is no order ${id}. The orders are 1001 to 1007.`);
  return order;
}

/**
 * @type {{
 *   name: string, method: string, path: string, summary: string, fields?: Record<string, object>,
 *   perform: (id: string, body: any) => import('./server.mjs').Reply | Promise<import('./server.mjs').Reply>
 * }[]}
 */
export const operations = [
  {
    name: 'getOrder',
    method: 'GET',
    path: '/orders/{id}',
    summary: 'Get an order, with its item and its total in dollars',
    perform: (id) => ({ body: findOrder(id) }),
  },
  {
    name: 'refundOrder',
    method: 'POST',
    path: '/orders/{id}/refunds',
    summary: 'Pay money back to the customer',
    fields: { amount: { type: 'number' } },
    async perform(id, { amount }) {
      if (typeof amount !== 'number') throw new Error('The amount must be a number.');
      const reply = book(`Refunded $${amount} for order ${findOrder(id).id}`);
      if (id === SLOW_ORDER) await sleep(SLOW_MS);
      return reply;
    },
  },
  {
    name: 'openTicket',
    method: 'POST',
    path: '/orders/{id}/tickets',
    summary: 'Ask the staff to look at an order',
    fields: { note: { type: 'string' } },
    perform: (id, { note }) => book(`Opened a ticket for order ${findOrder(id).id}: ${note}`),
  },
  {
    name: 'reserveItem',
    method: 'POST',
    path: '/orders/{id}/reservation',
    summary: 'Set a replacement aside in the warehouse',
    perform: (id) => book(`Reserved a replacement for order ${findOrder(id).id}`),
  },
  {
    name: 'releaseItem',
    method: 'DELETE',
    path: '/orders/{id}/reservation',
    summary: 'Put the replacement back on the shelf',
    perform: (id) => book(`Released the replacement for order ${findOrder(id).id}`),
  },
  {
    name: 'shipItem',
    method: 'POST',
    path: '/orders/{id}/shipments',
    summary: 'Send the replacement to the customer',
    perform: (id) => book(`Shipped a replacement for order ${findOrder(id).id}`),
  },
];

/** @type {(address: string) => object} The operations as an OpenAPI document. */
export function description(address) {
  const paths = {};
  for (const { name, method, path, summary, fields } of operations) {
    const schema = fields && { type: 'object', required: Object.keys(fields), properties: fields };
    (paths[path] ??= {})[method.toLowerCase()] = {
      operationId: name,
      summary,
      parameters: [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }],
      requestBody: schema && { required: true, content: { 'application/json': { schema } } },
      responses: { '2XX': { description: 'Done' } },
    };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Practice shop', version: '1' },
    servers: [{ url: address }],
    paths,
  };
}
