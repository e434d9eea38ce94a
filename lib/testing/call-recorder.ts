import type { Envelope } from '../handler/types';
import type { CapturedFetch } from '../local/confine';
import type { OutboundMessage } from '../local/engines/outbound';
import { orElse } from '../model/errors';
import type { LogEntry } from '../runtime/log';
import type { CapturedCall } from './captured';

interface Recorded {
  readonly call: CapturedCall;
  readonly source?: string;
  readonly eventId?: string;
  readonly worker?: unknown;
  destination?: string;
}

/** Collects captured calls from the inbox's log. */
export class CallRecorder {
  private readonly recorded: Recorded[] = [];
  private unnamed: Recorded[] = [];

  get calls(): CapturedCall[] {
    return this.recorded.map(({ call, destination }) => ({ ...call, destination }));
  }

  hear(entry: LogEntry): void {
    if (entry.message === 'captured') {
      const { method, url, headers, body } = entry as LogEntry & CapturedFetch;
      this.add({ kind: 'http', method, url, headers, body, envelope: envelopeIn(body) }, entry);
    } else if (entry.message === 'outbound') {
      const { service, address, body } = entry as LogEntry & OutboundMessage;
      const envelope = envelopeIn(body);
      this.add(
        { kind: service, address, body, envelope },
        { ...entry, source: envelope?.source, eventId: envelope?.id },
      );
    } else if (entry.attempt !== undefined) {
      this.name(entry);
    }
  }

  private add(call: CapturedCall, { source, eventId, worker }: LogEntry): void {
    const recorded = { call, source, eventId, worker };
    this.recorded.push(recorded);
    if (eventId !== undefined) this.unnamed.push(recorded);
  }

  /** Destinations may share an address. But a worker's attempts take turns, so its next result says whose a call was. */
  private name({ source, eventId, destination, worker }: LogEntry): void {
    const own = this.unnamed.filter(
      (one) => one.source === source && one.eventId === eventId && (one.worker ?? worker) === worker,
    );
    for (const one of own) one.destination = destination;
    this.unnamed = this.unnamed.filter((one) => !own.includes(one));
  }
}

function envelopeIn(body: string): Envelope | undefined {
  const parsed: Envelope | undefined = orElse(() => JSON.parse(body), undefined);
  return parsed?.format === 1 && typeof parsed.idempotencyKey === 'string' ? parsed : undefined;
}
