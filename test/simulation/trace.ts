import type { Call } from '../../virtual-aws/wire';
import type { TableView } from './checker/table';

/** A call as the trace shows it, with ids in place of keys. */
export function describeCall({ operation, input }: Call, table: TableView): string {
  const target = input.TransactItems?.[0].Update ?? input;
  const message = input.MessageBody && JSON.parse(input.MessageBody);
  const key = (target.Key ?? target.Item)?.pk?.S ?? message?.key;
  const subject = key
    ? (input.Item?.id?.S ?? table.nameOf(key))
    : (input.Key ?? input.SecretId ?? input.IndexName ?? '');
  return `${operation} ${subject}${message?.letter ? ' (dead letter)' : ''}`.trim();
}

/** A TypeError or the like is a fault of the program, whatever the inbox made of it. */
export function isProgramError(logLine: string): boolean {
  return /(Type|Reference|Syntax|Range)Error/.test(logLine);
}
