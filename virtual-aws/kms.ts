import { awsError, type Call, type Wire } from './wire';

/** A ciphertext is a number, under which KMS keeps the plaintext with the key and the context that it was bound to. */
export class Kms {
  private readonly sealed: { readonly binding: string; readonly plaintext: Uint8Array }[] = [];

  handle({ operation, input }: Call): Wire {
    const binding = JSON.stringify([input.KeyId, Object.entries(input.EncryptionContext ?? {}).sort()]);
    if (operation === 'Encrypt')
      return { CiphertextBlob: Buffer.from(String(this.sealed.push({ binding, plaintext: input.Plaintext }) - 1)) };
    if (operation !== 'Decrypt') throw new Error(`the simulation has no model of ${operation}`);
    const found = this.sealed[Number(String(input.CiphertextBlob))];
    if (found?.binding !== binding) throw awsError('InvalidCiphertextException', 'Another key or context');
    return { Plaintext: found.plaintext };
  }

  /** The plaintext, without a call. */
  peek(ciphertext: Buffer): string {
    return String(this.sealed[Number(String(ciphertext))]?.plaintext);
  }
}
