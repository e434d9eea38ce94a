import { App, Stack } from 'aws-cdk-lib';
import { WebhookInbox } from '../lib';
import { chosenConfig } from '../lib/infra/chosen-config';

const app = new App();

// These settings come from `context` in cdk.json. For a second inbox: cdk deploy -c name=staging
const name: string = app.node.tryGetContext('name') ?? 'prod';
const stack = new Stack(app, `WebhookInbox-${name}`, { description: `webhook-inbox ${name}` });

new WebhookInbox(stack, 'Inbox', {
  config: chosenConfig(app, name),
  name,
  alarmEmail: app.node.tryGetContext('alarmEmail'),
});
