import {
  CloudWatchLogsClient,
  type CloudWatchLogsClientConfig,
  type FilteredLogEvent,
  paginateFilterLogEvents,
} from '@aws-sdk/client-cloudwatch-logs';
import { describeError, errorName, UserError } from '../model/errors';
import type { LogEntry } from '../runtime/log';
import { isSought, type LogQuery } from './connection';
import { explainError, isAuthFailure } from './explain-error';

type TimedEntry = LogEntry & { readonly atMs: number };

const FIRST_WINDOW_MS = 60_000;
const WINDOW_GROWTH = 4;

/** Newest first. It gives all that was asked for, or throws. */
export async function readDeployedLog(
  settings: CloudWatchLogsClientConfig,
  logGroupName: string,
  query: LogQuery,
  nowMs: number,
): Promise<TimedEntry[]> {
  const client = new CloudWatchLogsClient(settings);
  try {
    return await readNewest(client, logGroupName, query, nowMs);
  } catch (cause) {
    const region = await client.config.region();
    const message = `could not read the log group ${logGroupName} in ${region}: ${explainLogError(cause, logGroupName, region)}`;
    throw new UserError(message, { cause, code: isAuthFailure(cause) ? 'denied' : 'unavailable' });
  }
}

/** CloudWatch reads oldest first, so this steps back in growing windows and stops once it has enough. */
async function readNewest(
  client: CloudWatchLogsClient,
  logGroupName: string,
  { messages, tenant, source, sinceMs, limit }: LogQuery,
  nowMs: number,
): Promise<TimedEntry[]> {
  const is = (field: string, value: string): string => `$.${field} = ${JSON.stringify(value)}`;
  const anyMessage = messages.map((message) => is('message', message)).join(' || ');
  const others = Object.entries({ tenant, source }).flatMap(([field, value]) =>
    value === undefined ? [] : is(field, value),
  );
  const filterPattern = `{ ${others.length === 0 ? anyMessage : [`(${anyMessage})`, ...others].join(' && ')} }`;
  let newest: TimedEntry[] = [];

  // The first window has no end, in case this machine's clock is behind.
  let endTime: number | undefined;
  for (let windowMs = FIRST_WINDOW_MS; newest.length < limit; windowMs *= WINDOW_GROWTH) {
    const startTime = Math.max(Math.floor(sinceMs), (endTime ?? nowMs) - windowMs, 0);
    const input = { logGroupName, filterPattern, startTime, endTime };
    for await (const { events = [] } of paginateFilterLogEvents({ client }, input)) {
      const entries = events.flatMap(toEntry).filter((entry) => isSought(entry, { messages, tenant }));
      newest = [...newest, ...entries].sort((a, b) => b.atMs - a.atMs).slice(0, limit);
    }
    if (startTime <= Math.max(sinceMs, 0)) break;
    endTime = startTime - 1;
  }
  return newest;
}

function explainLogError(error: unknown, logGroupName: string, region: string): string {
  switch (errorName(error)) {
    case 'AccessDeniedException':
      return `your AWS identity may not (${describeError(error)}); attach the policy in the stack's OperatorPolicyArn or ReadOnlyPolicyArn output`;
    case 'ResourceNotFoundException':
      return `it does not exist. If the stack has been replaced, start this command again. If the group was deleted, ingest logs nothing until you create it: aws logs create-log-group --log-group-name ${logGroupName} --region ${region}`;
    case 'ThrottlingException':
      return "CloudWatch Logs is throttling this account's reads; try again in a moment, or with a shorter time range";
    default:
      return explainError(error);
  }
}

function toEntry({ message = '', timestamp = 0 }: FilteredLogEvent): TimedEntry[] {
  try {
    const { _aws, ...entry } = JSON.parse(message);
    return [{ ...entry, atMs: timestamp }];
  } catch {
    // Lambda's own lines, or a provider module's.
    return [];
  }
}
