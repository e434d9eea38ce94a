import { closeSync, createWriteStream, openSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { constants } from 'node:os';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { describeError, UserError } from '../model/errors';
import { ENDING_SIGNALS } from './signals';

/** What tells the file's failures from those of the stream, whose sockets fail in other calls. */
const FILE_CALLS = ['stat', 'lstat', 'open', 'fsync', 'close', 'rename'];
const NO_ROOM = ['ENOSPC', 'EDQUOT', 'EFBIG'];

/** Writes a file that only its owner may read. An earlier one is never replaced by half of one, and no half is left. */
export async function writeWhole(stream: Readable, file: string): Promise<void> {
  try {
    const target = targetOf(file);
    const partial = `${target}.${process.pid}.partial`;
    // Without a listener, a signal ends the process with no `exit` event.
    for (const signal of ENDING_SIGNALS) process.once(signal, () => process.exit(128 + constants.signals[signal]));
    // One that a killed run has left would keep its mode.
    rmSync(partial, { force: true });
    closeSync(openSync(partial, 'wx', 0o600));
    process.once('exit', () => rmSync(partial, { force: true }));
    await pipeline(stream, createWriteStream(partial, { flags: 'r+', flush: true }));
    renameSync(partial, target);
  } catch (error) {
    stream.destroy();
    throw explained(error, file);
  }
}

/** A rename would replace a link, a pipe or a device, and not write to it. */
function targetOf(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (stats ? !stats.isFile() : !file || file.endsWith('/'))
    throw new UserError(`${file || '""'} is no plain file; name a file, or - for standard output`);
  return stats ? realpathSync(file) : file;
}

function explained(error: unknown, file: string): unknown {
  const { code = '', syscall = '' } = error as NodeJS.ErrnoException;
  const failure = (why: string): UserError => new UserError(`could not write ${file}: ${why}`);
  if (NO_ROOM.includes(code)) return failure(`there is no room for it (${code}); make some, or name another place`);
  if (!FILE_CALLS.includes(syscall)) return error;
  if (code === 'ENOENT' || code === 'ENOTDIR')
    return failure(`there is no folder ${path.dirname(file)}; make it, or name another place`);
  return failure(`${describeError(error)}; name a place where you may write`);
}
