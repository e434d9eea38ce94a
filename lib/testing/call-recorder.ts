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
      this.add({ kind: 'http', method, url, headers, body, envelope: envelopeIn(body) }, entry.source, entry.eventId);
    } else if (entry.message === 'outbound') {
      const { service, address, body } = entry as LogEntry & OutboundMessage;
      const envelope = envelopeIn(body);
      this.add({ kind: service, address, body, envelope }, envelope?.source, envelope?.id);
    } else if (entry.attempt !== undefined) {
      this.name(entry);
    }
  }

  private add(call: CapturedCall, source: string | undefined, eventId: string | undefined): void {
    const recorded = { call, source, eventId };
    this.recorded.push(recorded);
    if (eventId !== undefined) this.unnamed.push(recorded);
  }

  /** Destinations may share an address. But an event's attempts take turns, so the next result says whose a call was. */
  private name({ source, eventId, destination }: LogEntry): void {
    const own = this.unnamed.filter((one) => one.source === source && one.eventId === eventId);
    for (const one of own) one.destination = destination;
    this.unnamed = this.unnamed.filter((one) => !own.includes(one));
  }
}

function envelopeIn(body: string): Envelope | undefined {
  const parsed: Envelope | undefined = orElse(() => JSON.parse(body), undefined);
  return parsed?.format === 1 && typeof parsed.idempotencyKey === 'string' ? parsed : undefined;
}
