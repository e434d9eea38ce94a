import crypto from 'node:crypto';
import fs from 'node:fs';
import { PassThrough, Readable } from 'node:stream';
import zlib from 'node:zlib';
import { LambdaClient } from '@aws-sdk/client-lambda';
import type { Wire } from './wire';

/** The operator's files, by path. Any other path is on the real disk. */
export const files = new Map<string, Buffer>();

/**
 * Node hashes, packs and reads files in threads, whose timing no seed could replay. During `work` it does so at once.
 * The inbox makes its own client for Lambda's API, so that one is led to the client among its settings.
 */
export async function withoutThreads<Result>(work: () => Promise<Result>): Promise<Result> {
  const { createReadStream } = fs;
  const { stat, open } = fs.promises;
  const orOnDisk =
    (inMemory: (bytes: Buffer) => unknown, onDisk: (...given: never[]) => unknown) =>
    (...given: never[]): unknown => {
      const bytes = files.get(String(given[0]));
      return bytes ? inMemory(bytes) : onDisk(...given);
    };
  const undo = [
    replace(crypto, 'scrypt', scryptAtOnce),
    // A restore also reads a backup that is not packed.
    replace(zlib, 'createGzip', () => new PassThrough()),
    replace(
      fs,
      'createReadStream',
      orOnDisk((bytes) => Readable.from([bytes]), createReadStream),
    ),
    replace(
      fs.promises,
      'stat',
      orOnDisk(async () => ({ isFile: () => true }), stat),
    ),
    replace(
      fs.promises,
      'open',
      orOnDisk(async (bytes) => handleOf(bytes), open),
    ),
    replace(LambdaClient.prototype, 'send', function (this: LambdaClient, command: unknown) {
      return (this.config as Wire).virtualClient.send(command);
    }),
  ];
  try {
    return await work();
  } finally {
    for (const restore of undo) restore();
    files.clear();
  }
}

function scryptAtOnce(
  value: string,
  salt: string,
  length: number,
  options: crypto.ScryptOptions,
  done: (error: null, key: Buffer) => void,
): void {
  done(null, crypto.scryptSync(value, salt, length, options));
}

function handleOf(bytes: Buffer) {
  return { read: async (buffer: Buffer) => ({ buffer, bytesRead: bytes.copy(buffer) }), close: async () => undefined };
}

/** Returns what puts it back. */
function replace(owner: object, name: string, value: unknown): () => void {
  const before = Object.getOwnPropertyDescriptor(owner, name);
  Object.defineProperty(owner, name, { value, configurable: true });
  return () => void (before ? Object.defineProperty(owner, name, before) : Reflect.deleteProperty(owner, name));
}
