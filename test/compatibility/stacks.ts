// The apps that users have deployed. Fixtures depend on them, so they only ever grow in number.
import { Certificate } from 'aws-cdk-lib/aws-certificatemanager';
import { Key } from 'aws-cdk-lib/aws-kms';
import { HostedZone } from 'aws-cdk-lib/aws-route53';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { Queue } from 'aws-cdk-lib/aws-sqs';
import { synth } from '../infra/synth';
import { billing } from '../support/billing';

// Loading the CDK's template validator takes seconds, and test/infra runs it already.
process.env.CDK_VALIDATION = 'false';

const PROPS = {
  // Its name, and so those of its queues and secrets, comes from the construct's path.
  unnamed: () => ({ name: undefined, config: { sources: { billing } } }),
  full: (stack) => ({
    config: {
      sources: {
        stripe: { provider: 'stripe', refetch: 'on-doubt', reconcile: {}, reorderWindow: '5s', silenceAlarm: '1d' },
        'git-hub': { provider: 'github', reorderWindow: '10s' },
        billing: { ...billing, secretArn: new Secret(stack, 'Billing').secretArn },
      },
      destinations: {
        app: { http: 'https://app.example.com/events' },
        orders: { sqs: new Queue(stack, 'Orders').queueArn, on: 'stripe:*' },
        report: { handler: './report.ts', once: '{body.invoice_id}' },
      },
    },
    alarmEmail: 'oncall@example.com',
    encryptionKey: new Key(stack, 'Key'),
    domain: {
      name: 'hooks.example.com',
      certificate: new Certificate(stack, 'Certificate', { domainName: 'hooks.example.com' }),
      hostedZone: new HostedZone(stack, 'Zone', { zoneName: 'example.com' }),
    },
  }),
  // What came with format 2: lanes, the tenants' key, config's secrets and a renamed destination.
  platform: () => ({
    config: {
      secrets: { shop: {} },
      sources: {
        billing: { ...billing, subject: '{body.customer}' },
        shops: { provider: 'shopify', tenantSecrets: true },
        paddle: { provider: 'paddle', reconcile: {} },
      },
      destinations: {
        erp: { http: 'https://erp.example.com/events', renamedFrom: 'books', concurrency: 2, rateLimit: '5/s' },
        report: { handler: './report.ts', postgres: 'shop' },
        invoices: { mirror: 'invoices', postgres: 'shop', on: 'billing:*' },
      },
    },
    alarmEmail: 'oncall@example.com',
  }),
};

export const templateOf = (stack, context = {}) => synth(PROPS[stack], { context }).template;
