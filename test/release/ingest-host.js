// Ingest behind the local gateway, in a process of its own, so that its memory can be capped and measured.
const { createHandler } = require('../../dist/lambdas/ingest');
const { gateway } = require('../../dist/lib/local/gateway');
const { listen } = require('../../dist/lib/local/http-server');
const { localRuntime } = require('../../dist/lib/local/local-runtime');

process.once('message', async ({ config, resources, endpoints }) => {
  const logs = [];
  const runtime = localRuntime(endpoints, (entry) => logs.push(entry));
  const { url } = await listen(gateway(createHandler({ config, resources, modules: {}, runtime })));
  let cpuBefore = process.cpuUsage();
  // Each message asks what has happened since the one before.
  process.on('message', () => {
    const { user, system } = process.cpuUsage(cpuBefore);
    cpuBefore = process.cpuUsage();
    process.send({
      logs: logs.splice(0),
      cpuMs: (user + system) / 1000,
      peakMb: process.resourceUsage().maxRSS / 1024,
    });
  });
  process.send(url);
});
process.on('disconnect', () => process.exit());
