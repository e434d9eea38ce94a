const MILLION = 1e6;
const GB = 2 ** 30;

/** AWS's list prices in us-east-1, in dollars, as of December 2026: the first tier, with no free allowance. */
export const PRICES = {
  gatewayRequest: 1 / MILLION,
  lambdaRequest: 0.2 / MILLION,
  lambdaMbMs: 0.0000133334 / 1024 / 1000,
  writeUnit: 0.625 / MILLION,
  readUnit: 0.125 / MILLION,
  /** With point-in-time recovery. */
  tableByteMonth: (0.25 + 0.2) / GB,
  sqsRequest: 0.5 / MILLION,
  s3Put: 5 / MILLION,
  s3Get: 0.4 / MILLION,
  s3ByteMonth: 0.023 / GB,
  /** Taken in, and kept for a month. */
  logByte: (0.5 + 0.03) / GB,
  secretMonth: 0.4,
  secretRead: 5 / MILLION,
  keyMonth: 1,
  kmsCall: 3 / MILLION,
  natHour: 0.045,
  natByte: 0.045 / GB,
  scheduledRun: 1 / MILLION,
  metricMonth: 0.3,
  alarmMetricMonth: 0.1,
  dashboardMonth: 3,
} as const;

/** What the local engines cannot show, and so is assumed. */
export const ASSUMED = {
  callMs: 10,
  s3CallMs: 40,
  /** Lambda's START, END and REPORT lines. */
  invocationLogBytes: 300,
  accessLogBytes: 330,
  /** Five pollers, each with a long poll of 20 s. */
  idleReceivesPerMinute: 15,
  /** A call's signature and other headers, both ways, with TLS's framing. */
  callHeaderBytes: 2_500,
  /** DynamoDB and SQS keep a data key for this long, for each caller. */
  keyCacheMinutes: 5,
  /** The three functions at the table, ingest and Lambda's five pollers at the queue, and the log groups. */
  keyCaches: 14,
  /** What KMS adds to a plaintext. The local engine adds less. */
  ciphertextBytes: 160,
} as const;

export const GATEWAY_REQUEST_BYTES = 512 * 1024;
/** Lambda gives a function one whole core at this size, and a share of one below it. */
export const MB_PER_CORE = 1769;
