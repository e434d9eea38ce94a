import { type AttributeValue, UpdateItemCommand, type UpdateItemInput } from '@aws-sdk/client-dynamodb';
import { PermanentError } from '../handler/permanent-error';
import { describeError, errorName, UserError } from '../model/errors';
import { loggable } from '../model/logged-error';
import type { MirrorWrite } from '../model/mirror';
import { formatObjectId } from '../model/object-id';
import type { Aws } from '../runtime/aws';
import { updateInput } from '../store/expressions';

/** DynamoDB takes 32 levels, and the item is one. */
const MAX_DEPTH = 31;

/** Resolves to whether the item was written. Attributes that the user has added to it stay. */
export function writeItem(
  aws: Aws,
  table: string,
  { row, readFrom, overrulesUntil, isErasure, mayAdd }: MirrorWrite,
): Promise<boolean> {
  const { state, ...fields } = row;
  const reasons = [
    ...(mayAdd ? ['attribute_not_exists(#order_key)'] : []),
    `#order_key ${isErasure ? '<=' : '<'} :key`,
    '(#updated_at <= :readFrom AND NOT begins_with(#order_key, :kind))',
    ...(overrulesUntil ? ['#updated_at <= :overrulesUntil'] : []),
  ];
  const input = updateInput({
    set: { ...fields, state: null },
    condition: reasons.join(' OR '),
    values: { key: row.order_key, kind: row.order_key.charAt(0), readFrom, overrulesUntil },
  });
  return update(aws, table, `${row.source}:${formatObjectId(row)}`, {
    ...input,
    ExpressionAttributeValues: { ...input.ExpressionAttributeValues, ':_state': attributeOf(state, 1) },
    ReturnValuesOnConditionCheckFailure: undefined,
  });
}

/** Throws unless the table can be written, and changes nothing. */
export async function tryTable(aws: Aws, table: string): Promise<void> {
  const never = 'attribute_exists(#pk) AND attribute_not_exists(#pk)';
  await update(aws, table, 'doctor', updateInput({ set: { deleted: true }, condition: never }));
}

async function update(aws: Aws, TableName: string, pk: string, input: Partial<UpdateItemInput>): Promise<boolean> {
  try {
    await aws.dynamodb.send(new UpdateItemCommand({ ...input, TableName, Key: { pk: { S: wellFormed(pk) } } }));
    return true;
  } catch (error) {
    if (errorName(error) === 'ConditionalCheckFailedException') return false;
    throw explainMirrorError(error, TableName);
  }
}

function explainMirrorError(cause: unknown, table: string): unknown {
  const name = errorName(cause);
  if (name === 'ResourceNotFoundException')
    return new UserError(`the inbox's region has no table ${table}; create it, with the text key "pk"`, { cause });
  if (name !== 'ValidationException') return cause;
  if (/size/i.test(describeError(cause))) {
    const problem = `the object is too large for ${table}, since a DynamoDB item holds 400 KB; its item is as it was. Mirror such objects into PostgreSQL`;
    return loggable(new PermanentError(problem, { cause }));
  }
  return /key/i.test(describeError(cause))
    ? new UserError(`${table} must have the text key "pk", and no sort key`, { cause })
    : cause;
}

/** What DynamoDB cannot hold as it is goes in as its JSON text. The SDK's own converter would refuse it. */
function attributeOf(value: unknown, depth: number): AttributeValue {
  if (value === undefined || value === null) return { NULL: true };
  if (typeof value === 'boolean') return { BOOL: value };
  if (typeof value === 'string') return { S: wellFormed(value) };
  const asText = (): AttributeValue => ({ S: JSON.stringify(value) });
  if (typeof value === 'number') {
    const size = Math.abs(value);
    return size === 0 || (size >= 1e-130 && size < 1e126) ? { N: String(value) } : asText();
  }
  if (depth >= MAX_DEPTH || ['', '__proto__'].some((key) => Object.hasOwn(value, key))) return asText();
  if (Array.isArray(value)) return { L: value.map((member) => attributeOf(member, depth + 1)) };
  const members = Object.entries(value).map(([key, member]) => [wellFormed(key), attributeOf(member, depth + 1)]);
  return { M: Object.fromEntries(members) };
}

function wellFormed(text: string): string {
  return Buffer.from(text).toString();
}
