import { Stack, Token } from 'aws-cdk-lib';
import { CfnKey, type IKey, KeySpec } from 'aws-cdk-lib/aws-kms';
import type { Construct } from 'constructs';
import { UserError } from '../model/errors';
import type { WebhookInboxProps } from './props';

/** Every customer key that the inbox's data may lie under. It refuses one that would leave that data unreadable. */
export function usableKeysOf(scope: Construct, props: WebhookInboxProps): IKey[] {
  const { encryptionKey, extraEncryptionKeys = [], table, bucket } = props;
  const named: [prop: string, key: IKey | undefined][] = [
    ['encryptionKey', encryptionKey],
    ...extraEncryptionKeys.map((key): [string, IKey] => ['one of extraEncryptionKeys', key]),
    ["the table's key", table?.encryptionKey],
    ["the bucket's key", bucket?.encryptionKey],
  ];
  for (const [prop, key] of named) {
    const problem = key && problemWith(key, Stack.of(scope));
    if (problem) throw new UserError(`${scope.node.path}: ${prop} ${problem}`);
  }
  return [...new Set(named.flatMap(([, key]) => key ?? []))];
}

function problemWith(key: IKey, { region }: Stack): string | undefined {
  if ('aliasName' in key || key.keyArn.includes(':alias/')) {
    return 'is an alias. A grant on an alias does not reach its key, and Lambda takes none; pass the key itself, or find it with Key.fromLookup';
  }
  const itsRegion = key.env.region;
  if (!Token.isUnresolved(itsRegion) && !Token.isUnresolved(region) && itsRegion !== region)
    return `is in ${itsRegion}, and AWS uses a key only in its own region; pass one in ${region}`;

  const resource = key.node.defaultChild;
  if (!CfnKey.isCfnKey(resource)) return undefined;
  const { keySpec = KeySpec.SYMMETRIC_DEFAULT, enabled } = resource;
  if (enabled === false) return 'is disabled, so nothing under it could be read; enable it';
  return Token.isUnresolved(keySpec) || keySpec === KeySpec.SYMMETRIC_DEFAULT
    ? undefined
    : `is a ${keySpec} key, and AWS encrypts data only under a symmetric one; leave its keySpec out`;
}
