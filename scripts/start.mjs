// `npm start`: runs the example inbox, plays a short tour, and stays up.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { runDev } from '../dist/lib/cli/run-dev.js';
import { showEvent } from '../dist/lib/operations/events.js';
import { post, sendEvent } from '../dist/lib/operations/send.js';

process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
const { values } = parseArgs({ options: { port: { type: 'string' }, 'data-dir': { type: 'string' } } });
const dataDir = values['data-dir'];
const inbox = await runDev({ port: Number(values.port ?? process.env.PORT ?? 8787), dataDir }).catch((error) => {
  console.error(`error: ${error.message}`);
  process.exit(1);
});

// Data outlives a restart, so each tour has an invoice of its own.
const suffix = randomBytes(2).toString('hex');
const invoice = `inv-${suffix}`;
const idOf = (version) => `evt-${suffix}-${version}`;
const bodyOf = (version, type, amount) =>
  Buffer.from(JSON.stringify({ event_id: idOf(version), type, invoice_id: invoice, version, amount }));

async function send(version, type, amount) {
  await sendEvent(inbox, { source: 'billing', body: bodyOf(version, type, amount) }, {});
  while ((await showEvent(inbox, 'billing', idOf(version))).status === 'pending') await setTimeout(50);
  await setTimeout(100);
}

console.log('1. A valid event is stored, and then handled.');
await send(3, 'invoice.paid', 1200);
console.log('\n2. Its duplicate gets a 200, and runs nothing.');
await send(3, 'invoice.paid', 1200);
console.log('\n3. A forgery gets a 401, and is not stored.');
const headers = { 'x-billing-signature': `sha256=${'0'.repeat(64)}` };
await post(inbox, 'billing', { method: 'POST', url: inbox.baseUrl, headers, body: bodyOf(4, 'invoice.paid', 0) });
console.log('\n4. A late version is handled as stale, and the state stays at version 3.');
await send(2, 'invoice.updated', 900);

console.log('\n5. A Stripe shop on PostgreSQL, from examples/shop, gets each payment exactly once.\n');
const shop = spawn(process.execPath, ['--import', 'tsx', 'examples/shop/tour.ts'], { stdio: 'inherit' });
const [failure] = await once(shop, 'exit');
if (failure) process.exit(failure);

const local = dataDir ? `--local --data-dir ${dataDir}` : '--local';
console.log(`
Try next, in another terminal:
  npx webhook-inbox send stripe invoice.paid ${local}
  npx webhook-inbox events list ${local}
  npx webhook-inbox objects timeline billing ${invoice} ${local}
Or open the console above, or edit examples/hello.ts. Ctrl-C stops the inbox.
`);
