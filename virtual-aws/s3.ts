import { awsError, type Call, type Wire } from './wire';

/** One bucket. */
export class S3 {
  readonly objects = new Map<string, Uint8Array>();
  onDelete: (key: string) => void = () => undefined;

  handle({ operation, input }: Call): Wire {
    switch (operation) {
      case 'PutObject':
        this.objects.set(input.Key, input.Body);
        return {};
      case 'GetObject': {
        const bytes = this.objects.get(input.Key);
        if (!bytes) throw awsError('NoSuchKey', 'The specified key does not exist.');
        return { Body: { transformToByteArray: async () => bytes } };
      }
      case 'DeleteObject':
        if (this.objects.delete(input.Key)) this.onDelete(input.Key);
        return {};
      case 'ListObjectsV2': {
        const keys = [...this.objects.keys()].filter(
          (key) => key.startsWith(input.Prefix ?? '') && key > (input.StartAfter ?? ''),
        );
        return { Contents: keys.sort().map((Key) => ({ Key })) };
      }
      default:
        throw new Error(`the simulation has no model of ${operation}`);
    }
  }
}
