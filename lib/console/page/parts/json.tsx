import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { figure, visible } from '../format';

/** A body may have megabytes, which would freeze the page as coloured spans. */
const MAX_FIRST_SHOWN = 60_000;
/** Up to the last line break within reach. A browser takes quadratic time over a long line in several fonts. */
const PIECE = /.{1,2000}$|.{0,2000}\n|.{2000}/gsu;
const TOKEN = /("(?:[^"\\]|\\.)*":?|-?\d[\d.eE+-]*|true|false|null)/;

export function Json({ value }: { value: unknown }): JSX.Element {
  const text = useMemo(() => JSON.stringify(value, null, 2), [value]);
  return <Listing text={text} isJson />;
}

export function Listing({ text, isJson }: { text: string; isJson?: boolean }): JSX.Element {
  const [isWhole, setWhole] = useState(false);
  const isLong = text.length > MAX_FIRST_SHOWN;
  const content = useMemo(() => {
    const shown = visible(isWhole ? text : text.slice(0, MAX_FIRST_SHOWN));
    return isJson && !isLong ? coloured(shown) : inPieces(shown);
  }, [text, isJson, isWhole]);
  return (
    <>
      <pre>{content}</pre>
      {isLong && !isWhole && (
        <footer>
          <button type="button" onClick={() => setWhole(true)}>
            Show all {figure(text.length)} characters
          </button>
        </footer>
      )}
    </>
  );
}

/** Each is laid out alone, and only once it comes into view. */
function inPieces(text: string): JSX.Element[] {
  return (text.match(PIECE) ?? []).map((piece, index) => (
    <span key={index} class="piece">
      {piece}
    </span>
  ));
}

function coloured(json: string): (string | JSX.Element)[] {
  return json.split(TOKEN).map((part, index) => {
    if (index % 2 === 0) return part;
    const kind = part.endsWith(':') ? 'key' : part.startsWith('"') ? 'string' : 'literal';
    return (
      <span key={index} class={`json-${kind}`}>
        {part}
      </span>
    );
  });
}
