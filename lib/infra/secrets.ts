import { RemovalPolicy, Validations } from 'aws-cdk-lib';
import { CfnSecret } from 'aws-cdk-lib/aws-secretsmanager';
import { Construct } from 'constructs';
import type { InboxConfig } from '../config/resolved';
import { callsProvider } from '../config/source-traits';
import { type SecretKind, secretName } from '../model/secret-names';
import type { Settings } from './settings';

export interface SecretUse {
  readonly kind: SecretKind;
  /** Whom the secret is named for: a renamed destination keeps the one it had. */
  readonly owner: string;
  /** What commands call the owner, if not that. */
  readonly shownAs?: string;
  /** Set for a secret that the user already has. */
  readonly arn?: string;
}

const DESCRIPTIONS: Record<SecretKind, (owner: string) => string> = {
  signing: (owner) => `Verifies webhooks from ${owner}. Set it with: webhook-inbox secrets set ${owner}`,
  api: (owner) => `The API key of ${owner}. Set it with: webhook-inbox secrets set ${owner} --api`,
  destination: (owner) => `Signs requests to ${owner}. Set it with: webhook-inbox secrets set ${owner}`,
  value: (owner) => `A value for the processor. Set it with: webhook-inbox secrets set ${owner}`,
};

export function secretUses({ sources, destinations, secrets = {} }: InboxConfig): SecretUse[] {
  const all = Object.values(sources);
  return [
    ...all
      .filter(({ tenantSecrets }) => !tenantSecrets)
      .map(({ name, secretArn }): SecretUse => ({ kind: 'signing', owner: name, arn: secretArn })),
    ...all
      .filter(callsProvider)
      .map(({ name, apiKeyArn }): SecretUse => ({ kind: 'api', owner: name, arn: apiKeyArn })),
    ...Object.values(destinations).flatMap(({ name, renamedFrom, target }): SecretUse[] =>
      target.kind === 'http'
        ? [{ kind: 'destination', owner: renamedFrom ?? name, shownAs: name, arn: target.secretArn }]
        : [],
    ),
    ...Object.values(secrets).map(({ name, arn }): SecretUse => ({ kind: 'value', owner: name, arn })),
  ];
}

/** Creates each secret without a value, so that no deploy can write over an operator's and no placeholder can verify. */
export function createSecrets(parent: Construct, { name, config, encryptionKey, removalPolicy }: Settings): void {
  const scope = new Construct(parent, 'Secrets');
  for (const { kind, owner, shownAs = owner } of secretUses(config).filter(({ arn }) => arn === undefined)) {
    const secret = new CfnSecret(scope, `${kind}-${owner}`, {
      name: secretName(name, kind, owner),
      description: DESCRIPTIONS[kind](shownAs),
      kmsKeyId: encryptionKey?.keyArn,
    });
    // A deploy that rolls back takes its still empty secrets along, or their names would block the next try.
    secret.applyRemovalPolicy(
      removalPolicy === RemovalPolicy.DESTROY ? removalPolicy : RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
    );
  }
  Validations.of(scope).acknowledge({
    id: 'AwsSolutions-SMG4',
    reason: 'The other party issues or must learn each value, so rotation is by `webhook-inbox secrets set`.',
  });
}
