import type { Cloud } from './cloud';
import { CALL_FAULTS, type CallFault, HARMLESS_FAULTS } from './faults';
import { SECOND } from './scheduler';
import { awsError, type Call, type Wire } from './wire';
import type { World } from './world';

const WRITES = ['PutItem', 'UpdateItem', 'DeleteItem', 'TransactWriteItems'];
/** How long the SDK waits for a reply before it sends the call again. */
const REPLY_TIMEOUT_MS = 1_500;
const MAX_LATENESS_MS = 30 * SECOND;

export interface Line {
  readonly world: World;
  readonly cloud: Cloud;
  /** Ends the calling process. */
  crash(): void;
  /** Runs in the calling process, unless that has ended. */
  resume(work: () => void): void;
  describe(call: Call): string;
}

/** One `send` of an SDK client: the way there, the service, the way back, and whatever goes wrong. */
export function send(line: Line, call: Call): Promise<Wire> {
  const { world, cloud } = line;
  const fault = faultFor(world, call);
  const latencyMs = (): number => world.random.between(2, 20);
  const note = (text: string): void => world.note(call.caller.name, `${line.describe(call)}${text}`);
  world.require(world.count('AWS calls') <= world.maxCalls, 'program', 'the run makes calls without end');
  if (fault) {
    note(`  !! ${fault}`);
    cloud.onFault(call, fault);
  }

  return new Promise((resolve, reject) => {
    const answer = (delayMs: number, settle: () => void) => world.after(delayMs, () => line.resume(settle));
    const refuse = (delayMs: number, error: unknown) => answer(delayMs, () => reject(error));
    const arrive = (delayMs: number, then: 'reply' | 'silence' | 'crash') =>
      world.after(delayMs, async () => {
        // Each minute's reads would drown the trace.
        if (!/^(Query|Get|BatchGet|ListEvent)/.test(call.operation)) note(then === 'reply' ? '' : ' (no reply)');
        try {
          const reply = await cloud.apply(call);
          if (then === 'reply') answer(latencyMs(), () => resolve(reply));
        } catch (error) {
          note(` is refused: ${(error as Error).name}`);
          if (then === 'reply') refuse(latencyMs(), error);
        }
        if (then === 'crash') line.crash();
      });
    const timeout = () => refuse(2 * REPLY_TIMEOUT_MS, awsError('TimeoutError', 'no reply came'));
    const lateMs = (): number => world.random.between(2 * REPLY_TIMEOUT_MS, MAX_LATENESS_MS);

    switch (fault) {
      case undefined:
        return arrive(latencyMs(), 'reply');
      case 'crash before the call':
        return line.crash();
      case 'crash after the call':
        return arrive(latencyMs(), 'crash');
      case 'reply lost':
        arrive(latencyMs(), 'silence');
        return arrive(REPLY_TIMEOUT_MS, 'reply');
      case 'every reply lost':
        arrive(latencyMs(), 'silence');
        arrive(REPLY_TIMEOUT_MS, 'silence');
        return timeout();
      case 'late copy':
        arrive(lateMs(), 'silence');
        return arrive(REPLY_TIMEOUT_MS, 'reply');
      case 'late call':
        arrive(lateMs(), 'silence');
        return timeout();
      case 'slow call':
        return arrive(world.random.between(200, 2 * REPLY_TIMEOUT_MS), 'reply');
      case 'throttled':
        return refuse(world.random.between(100, 2 * SECOND), awsError('ThrottlingException', 'Rate exceeded'));
      case 'transaction conflict':
        return refuse(latencyMs(), conflictOf(world, call));
    }
  });
}

function faultFor(world: World, call: Call): CallFault | undefined {
  const canStrike = (fault: CallFault): boolean => {
    if (call.caller.isSpared) return HARMLESS_FAULTS.includes(fault);
    if (fault === 'transaction conflict') return WRITES.includes(call.operation);
    // An operator who is told of a failure looks before the next command, so their commands do not overtake each other.
    return !(fault.startsWith('late') && call.caller.name.startsWith('operator'));
  };
  if (!world.script) return CALL_FAULTS.find((fault) => canStrike(fault) && world.strikes(fault));
  const fault = world.script({
    operation: call.operation,
    caller: call.caller.name,
    key: (call.input.Item ?? call.input.Key)?.pk?.S,
  });
  return fault && canStrike(fault) ? fault : undefined;
}

function conflictOf(world: World, { input }: Call): Error {
  if (!input.TransactItems) return awsError('TransactionConflictException', 'Transaction is ongoing for the item');
  const busy = world.random.between(0, input.TransactItems.length - 1);
  const CancellationReasons = input.TransactItems.map((_: unknown, index: number) => ({
    Code: index === busy ? 'TransactionConflict' : 'None',
  }));
  return awsError('TransactionCanceledException', 'Transaction cancelled', { CancellationReasons });
}
