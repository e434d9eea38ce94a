import type { Preset } from '../definition/preset';

export const asana: Preset = {
  signature: { algorithm: 'hmac-sha256', header: 'x-hook-signature' },
  batch: 'events[]',
  fact: [{ when: { 'body.created_at': true }, key: '{identity}' }],
  type: ['{body.resource.resource_type}.{body.action}', '{body.action}'],
  occurredAt: '{body.created_at}',
  handshake: {
    when: { 'header.x-hook-secret': true },
    token: 'header.x-hook-secret',
    reply: { headers: { 'x-hook-secret': '{header.x-hook-secret}' } },
  },
  retryWindow: '24h',
  sample: {
    type: 'task.changed',
    body: { events: [{ created_at: '{iso}', resource: { gid: '{id}' }, parent: null }] },
  },
  check: {
    by: 'third parties',
    secret: 'not-a-real-secret',
    headers: { 'x-hook-signature': 'd39d3c67c2534767edc492ab1e18d8501ea36ed05e8f6a2ed4174c0fccd29e2d' },
    body: '{"events":[{"action":"changed","created_at":"2026-12-01T00:00:00.000Z","resource":{"gid":"11","resource_type":"task"},"change":{"field":"name","action":"changed"}}]}',
    event: { id: 'ba1496841c71d97df2c6733eba0d7b02bc3fdf808c1ea75d471d5e7ff76f9e4b', type: 'task.changed' },
  },
  about: {
    secret: 'the `X-Hook-Secret` from the handshake',
    where: 'the handshake, which `secrets token` shows',
    retries: '24 hours',
    note: 'Asana sends [the secret](providers.md#asanas-secret) in its first request. Set `revealToken` before you create the webhook, and give each webhook a source of its own. Asana deletes a webhook that fails for 24 hours.',
  },
};
