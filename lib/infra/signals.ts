import { Duration } from 'aws-cdk-lib';
import type { HttpApi } from 'aws-cdk-lib/aws-apigatewayv2';
import { type IMetric, MathExpression, Metric, type MetricOptions } from 'aws-cdk-lib/aws-cloudwatch';
import { givesSubjects } from '../config/source-traits';
import { METRIC_NAMESPACE, type MetricName } from '../model/metrics';
import { INDEXES, SUBJECT_INDEX } from '../store/schema';
import type { GatewayMetric } from './access-log';
import type { InboxFunctions } from './inbox-function';
import type { Settings } from './settings';
import type { Storage } from './storage';

export const MINUTE = Duration.minutes(1);
export const FIVE_MINUTES = Duration.minutes(5);

/** The metrics that the alarms and the dashboard share. */
export class Signals {
  constructor(
    readonly settings: Settings,
    readonly storage: Storage,
    readonly functions: InboxFunctions,
    readonly api: HttpApi,
  ) {}

  /** A sum over five minutes, unless told otherwise. */
  count(metricName: MetricName | GatewayMetric, options: MetricOptions = {}): Metric {
    return new Metric({
      namespace: METRIC_NAMESPACE,
      metricName,
      statistic: 'Sum',
      period: FIVE_MINUTES,
      ...options,
      dimensionsMap: { Inbox: this.settings.name, ...options.dimensionsMap },
    });
  }

  /** A level that the sweep reports each minute. */
  level(metricName: MetricName, dimensionsMap?: Record<string, string>): Metric {
    return this.count(metricName, { statistic: 'Maximum', period: MINUTE, dimensionsMap });
  }

  deadLetters(): Metric {
    return this.storage.deadLetterQueue.metricApproximateNumberOfMessagesVisible({
      period: MINUTE,
      label: 'In the DLQ',
    });
  }

  serverErrors(): Metric {
    return this.api.metricServerError({ statistic: 'Sum', period: FIVE_MINUTES });
  }

  throttles(): Record<string, IMetric> {
    const { table } = this.storage;
    const writes = (label: string, dimensions?: Record<string, string>): Metric =>
      table.metric('WriteThrottleEvents', {
        statistic: 'Sum',
        label,
        dimensionsMap: { TableName: table.tableName, ...dimensions },
      });
    // Each metric of an alarm is billed, and without subjects nothing writes to their index.
    const indexes = INDEXES.filter(
      (index) => index !== SUBJECT_INDEX || Object.values(this.settings.config.sources).some(givesSubjects),
    );
    return {
      api: this.count('GatewayThrottles', { label: 'API' }),
      ...this.perFunction('Throttles'),
      table: writes('table'),
      // A throttled index holds up writes to the table, and DynamoDB counts those under the index.
      ...Object.fromEntries(
        indexes.map(({ name }) => [`${name}Index`, writes(`${name} index`, { GlobalSecondaryIndexName: name })]),
      ),
    };
  }

  functionErrors(): Record<string, IMetric> {
    const { lambda } = this.functions.processor;
    return {
      ...this.perFunction('Errors'),
      loops: lambda.metric('RecursiveInvocationsDropped', { statistic: 'Sum', label: 'stopped loops' }),
    };
  }

  private perFunction(metricName: string): Record<string, IMetric> {
    return Object.fromEntries(
      Object.entries(this.functions).map(([label, { lambda }]) => [
        label,
        lambda.metric(metricName, { statistic: 'Sum', label }),
      ]),
    );
  }
}

export function total(usingMetrics: Record<string, IMetric>): IMetric {
  const expression = `SUM([${Object.keys(usingMetrics).join(', ')}])`;
  return new MathExpression({ label: 'total', expression, usingMetrics, period: FIVE_MINUTES });
}
