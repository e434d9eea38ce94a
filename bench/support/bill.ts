import { resolveConfig } from '../../lib/config/resolve';
import { BENCH_DIR } from './bundles';
import { CONFIG } from './configs';
import { ASSUMED, GATEWAY_REQUEST_BYTES, MB_PER_CORE, PRICES } from './prices';
import { printTable } from './report';
import { sum } from './units';
import type { EventUsage } from './usage';

/** Dollars, by what they pay for. */
export type Bill = Readonly<Record<string, number>>;

export const EVENTS_PER_MONTH = 1e6;
export const MINUTES_PER_MONTH: number = 30 * 24 * 60;
export const MONTHS_KEPT: number = resolveConfig(CONFIG, BENCH_DIR).retentionMs / (MINUTES_PER_MONTH * 60_000);

/** The sweep's read and the two writes and two index changes with which it deletes an event whose body is in S3. */
const EXPIRY = { readUnits: 1, writeUnits: 5 };

/** For a month's million, with one warm instance of each function. */
export function billOfEvents(usage: EventUsage, memoryMb: number): Bill {
  const perMonth = Object.entries(billOfOne(usage, memoryMb)).map(([name, dollars]) => [
    name,
    dollars * EVENTS_PER_MONTH,
  ]);
  // The inbox's processor also reads the pauses six times a minute. That is three cents, and is charged to all alike.
  return {
    ...Object.fromEntries(perMonth),
    'Cache refreshes': MINUTES_PER_MONTH * (PRICES.secretRead + 6 * PRICES.readUnit),
  };
}

export function billOfOne(usage: EventUsage, memoryMb: number): Bill {
  const { bodyBytes, receives, deletes, s3Puts, s3Gets } = usage;
  const invocations = 1 + receives;
  const expiries = s3Gets > 0 ? 1 : 0;
  const waitMs = usage.calls * ASSUMED.callMs + (s3Puts + s3Gets) * (ASSUMED.s3CallMs - ASSUMED.callMs);
  return {
    'API Gateway': Math.ceil(bodyBytes / GATEWAY_REQUEST_BYTES) * PRICES.gatewayRequest,
    Lambda: invocations * PRICES.lambdaRequest + durationDollars(memoryMb, usage.cpuMs, waitMs),
    'DynamoDB requests':
      (usage.writeUnits + expiries * EXPIRY.writeUnits) * PRICES.writeUnit +
      (usage.readUnits + expiries * EXPIRY.readUnits) * PRICES.readUnit,
    'DynamoDB storage': usage.tableBytes * MONTHS_KEPT * PRICES.tableByteMonth,
    SQS: (usage.sqsCalls + receives + deletes) * PRICES.sqsRequest,
    S3: s3Puts * PRICES.s3Put + s3Gets * PRICES.s3Get + usage.s3Bytes * MONTHS_KEPT * PRICES.s3ByteMonth,
    Logs: (usage.logBytes + invocations * ASSUMED.invocationLogBytes + ASSUMED.accessLogBytes) * PRICES.logByte,
  };
}

export function durationDollars(memoryMb: number, cpuMs: number, waitMs: number): number {
  return memoryMb * (cpuMs * Math.max(1, MB_PER_CORE / memoryMb) + waitMs) * PRICES.lambdaMbMs;
}

export function totalOf(bill: Bill): number {
  return sum(Object.values(bill));
}

export function printBills(title: string, bills: Readonly<Record<string, Bill>>): void {
  const columns = Object.values(bills);
  const rows = Object.keys(columns[0] ?? {}).map((item) => [
    item,
    ...columns.map((bill) => Number(bill[item]).toFixed(2)),
  ]);
  printTable(
    title,
    ['', ...Object.keys(bills)],
    [...rows, ['Total', ...columns.map((bill) => totalOf(bill).toFixed(2))]],
  );
}
