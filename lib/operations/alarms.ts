import { describeError } from '../model/errors';
import type { Connection } from './connection';

/** Whether an alarm would reach anyone. */
export type AlarmReach = { readonly topicArn: string } & (
  | { readonly reach: 'confirmed' | 'pending' | 'none'; readonly confirmed: number; readonly pending: number }
  | { readonly reach: 'unknown'; readonly error: string }
);

/** Undefined for a local inbox, which has no alarms. */
export async function alarmReach({ alarmTopic }: Connection): Promise<AlarmReach | undefined> {
  if (!alarmTopic) return undefined;
  const topicArn = alarmTopic.arn;
  try {
    const { confirmed, pending } = await alarmTopic.countSubscriptions();
    return { topicArn, reach: confirmed > 0 ? 'confirmed' : pending > 0 ? 'pending' : 'none', confirmed, pending };
  } catch (error) {
    // The topic may be another account's, or have been deleted.
    return { topicArn, reach: 'unknown', error: describeError(error) };
  }
}

/** What is wrong, and the fix. */
export function alarmProblem(alarms: AlarmReach): string | undefined {
  switch (alarms.reach) {
    case 'confirmed':
      return undefined;
    case 'pending':
      return "Alarms reach nobody yet: the subscription is not confirmed. Follow the link in AWS's e-mail.";
    case 'none':
      return `Alarms reach nobody. Set alarmEmail in the context of cdk.json, or on the construct, and deploy; or subscribe to the alarm topic, ${alarms.topicArn}`;
    case 'unknown':
      return `It is not known whether alarms reach anyone: could not list the topic's subscriptions (${alarms.error}). Look in the SNS console at ${alarms.topicArn}`;
  }
}
