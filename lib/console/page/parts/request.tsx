import { Download, Eraser, EyeOff } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { type Read, useRead } from '../client';
import { counted, visible } from '../format';
import { useParams } from '../links';
import { Card, Choice, CopyButton } from './basics';
import { Json, Listing } from './json';
import { Empty, Loaded } from './states';

type Event = Read<'event'>;

/** What came with an event: its payload, bytes, headers and query. */
export function Request({ event }: { event: Event }): JSX.Element {
  const has = {
    Payload: event.payloadText !== null,
    Raw: true,
    Headers: true,
    Query: Object.keys(event.query).length > 0,
    Parent: event.parent !== null,
  };
  const tabs = Object.entries(has).flatMap(([name, isThere]) => (isThere ? [name] : []));
  const { params, adjust } = useParams();
  const tab = tabs.find((name) => name === params.tab) ?? (tabs[0] as string);
  if (event.erased) {
    return (
      <Card title="Request">
        <Empty icon={Eraser} title="Erased">
          Only its ids remain, so that it cannot come back as new.
        </Empty>
      </Card>
    );
  }
  if (event.bodyGone) {
    return (
      <Card title="Request">
        <Empty icon={Eraser} title="Gone">
          Its body has gone from the bucket, as after a restore of the table.
        </Empty>
      </Card>
    );
  }
  const aside = (
    <>
      {tab === 'Payload' && <CopyButton text={visible(event.payloadText ?? '')} label="Copy the payload" />}
      <Choice values={tabs} value={tab} onChange={(tab) => adjust({ tab })} />
    </>
  );
  return (
    <Card title="Request" aside={aside}>
      {tab === 'Payload' && <Listing text={event.payloadText ?? ''} isJson />}
      {tab === 'Payload' && event.masked.length > 0 && (
        <footer class="muted">Masked: {visible(event.masked.join(', '))}</footer>
      )}
      {tab === 'Raw' && <RawBody event={event} />}
      {tab === 'Query' && <Json value={event.query} />}
      {tab === 'Parent' && <Json value={event.parent} />}
      {tab === 'Headers' && (
        <>
          <dl class="facts headers">
            {Object.entries(event.headers).map(([name, value]) => (
              <div key={name}>
                <dt>{visible(name)}</dt>
                <dd>{visible(value)}</dd>
              </div>
            ))}
          </dl>
          <footer class="muted">Signatures and credentials are left out.</footer>
        </>
      )}
    </Card>
  );
}

function RawBody({ event }: { event: Event }): JSX.Element {
  const [isAskedFor, setAskedFor] = useState(false);
  const credentials = event.masked.filter((field) => field.startsWith('body.'));
  if (isAskedFor || credentials.length === 0) return <ExactBody event={event} />;
  return (
    <>
      <Empty icon={EyeOff} title="These bytes hold credentials">
        {visible(credentials.join(', '))}
      </Empty>
      <footer>
        <button type="button" onClick={() => setAskedFor(true)}>
          Show the exact bytes
        </button>
      </footer>
    </>
  );
}

function ExactBody({ event: { source, id, fileName } }: { event: Event }): JSX.Element {
  return (
    <Loaded query={useRead('body', { source, id })}>
      {({ base64 }) => <Bytes base64={base64} fileName={fileName} />}
    </Loaded>
  );
}

function Bytes({ base64, fileName }: { base64: string; fileName: string }): JSX.Element {
  const bytes = useMemo(() => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0)), [base64]);
  const text = useMemo(() => new TextDecoder().decode(bytes), [bytes]);
  // With any other type, opening the link could show the body as a page of this origin.
  const url = useMemo(() => URL.createObjectURL(new Blob([bytes], { type: 'application/octet-stream' })), [bytes]);
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  return (
    <>
      <Listing text={text} />
      <footer>
        <span class="muted">{counted(bytes.length, 'byte')}</span>
        <a href={url} download={fileName}>
          <Download /> Download
        </a>
      </footer>
    </>
  );
}
