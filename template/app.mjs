import { App, Stack } from 'aws-cdk-lib';
import { WebhookInbox } from 'webhook-inbox';

const app = new App();

// From `context` in cdk.json. For a second inbox: cdk deploy -c name=staging
const name = app.node.tryGetContext('name') ?? 'prod';
const alarmEmail = app.node.tryGetContext('alarmEmail');

const stack = new Stack(app, `WebhookInbox-${name}`);

// Give handlers what they need through inbox.processor, as in table.grantReadWriteData(inbox.processor).
export const inbox = new WebhookInbox(stack, 'Inbox', { config: './webhooks.config.ts', name, alarmEmail });
