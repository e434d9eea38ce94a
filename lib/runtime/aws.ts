import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import type { KMSClient } from '@aws-sdk/client-kms';
import type { S3Client } from '@aws-sdk/client-s3';
import { SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { SQSClient } from '@aws-sdk/client-sqs';
import { wakefulAgents } from './connections';
import { abortingSender, leanSender, type Sender } from './sender';

/** The edge between the inbox and AWS. Clients that most events never need are loaded when first asked for. */
export interface Aws {
  readonly dynamodb: Sender<DynamoDBClient>;
  readonly sqs: Sender<SQSClient>;
  readonly secrets: Sender<SecretsManagerClient>;
  s3(): Promise<Sender<S3Client>>;
  /** Its caller brings the class, so that only the bundles which call KMS hold it. */
  kms(Client: typeof KMSClient): Sender<KMSClient>;
  /** Settings for the clients of destinations, which have their own regions and deadlines. */
  readonly outbound: Pick<AwsOptions, 'credentials'> & { readonly endpoint?: string };
}

export type Service = keyof Aws;

export interface AwsOptions {
  /** The longest that one call may take, its retries included. */
  readonly callTimeoutMs: number;
  readonly region?: string;
  readonly credentials?: { readonly accessKeyId: string; readonly secretAccessKey: string };
  /** Without these, the SDK's own settings decide. */
  readonly endpoints?: Readonly<Partial<Record<Service, string>>>;
}

/** The only import of that file, which a bundle keeps beside itself under this path. `import()` would need its ending. */
export const loadS3Sdk = async (): Promise<typeof import('./s3-sdk')> => require('./s3-sdk');

export function createAws({ callTimeoutMs, region, credentials, endpoints = {} }: AwsOptions): Aws {
  const settings = (service: Service) => ({
    region,
    credentials,
    endpoint: endpoints[service],
    maxAttempts: 3,
    requestHandler: {
      ...wakefulAgents(),
      // For each try, and it includes connecting.
      requestTimeout: callTimeoutMs / 2,
      throwOnRequestTimeout: true,
      // Frees the socket of a reply that stalled after its headers, when its caller has long given up.
      socketTimeout: callTimeoutMs * 2,
    },
  });
  const frequent = (service: Service) => ({ ...settings(service), cacheMiddleware: true });

  let s3: Promise<Sender<S3Client>> | undefined;
  let kms: Sender<KMSClient> | undefined;
  return {
    dynamodb: leanSender(new DynamoDBClient(frequent('dynamodb')), callTimeoutMs),
    // TLS and the request's signature already protect what the MD5 check would.
    sqs: leanSender(new SQSClient({ ...frequent('sqs'), useQueueUrlAsEndpoint: false, md5: false }), callTimeoutMs),
    secrets: abortingSender(new SecretsManagerClient(settings('secrets')), callTimeoutMs),
    s3: () => {
      s3 ??= loadS3Sdk().then(({ S3Client }) =>
        abortingSender(new S3Client({ ...settings('s3'), forcePathStyle: endpoints.s3 !== undefined }), callTimeoutMs),
      );
      return s3;
    },
    kms: (Client) => {
      kms ??= abortingSender(new Client(settings('kms')), callTimeoutMs);
      return kms;
    },
    outbound: { credentials, endpoint: endpoints.outbound },
  };
}
