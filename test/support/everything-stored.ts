import { inflateRawSync } from 'node:zlib';
import { ScanCommand } from '@aws-sdk/client-dynamodb';
import { GetObjectCommand, ListObjectsV2Command } from '@aws-sdk/client-s3';

/** All that the table and the bucket hold, with whatever is compressed opened. */
export async function everythingStored({ aws, resources }) {
  const { Items } = await aws.dynamodb.send(new ScanCommand({ TableName: resources.tableName }));
  const s3 = await aws.s3();
  const { Contents = [] } = await s3.send(new ListObjectsV2Command({ Bucket: resources.bucketName }));
  const packed = Items.flatMap((item) => Object.values(item).flatMap(({ B }) => (B ? [B] : [])));
  for (const { Key } of Contents) {
    packed.push(
      await (await s3.send(new GetObjectCommand({ Bucket: resources.bucketName, Key }))).Body.transformToByteArray(),
    );
  }
  return JSON.stringify(Items) + packed.map((bytes) => inflateRawSync(bytes).toString()).join('');
}
