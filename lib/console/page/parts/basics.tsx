import { Check, Copy } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Range } from '../../api';
import { knownAbout } from '../client';
import { exactTime, fromNow, visible } from '../format';

export type Tone = 'good' | 'bad' | 'warn' | 'accent' | 'plain';

const TONES: Readonly<Record<string, Tone>> = {
  ...{ done: 'good', succeeded: 'good', dead: 'bad', retrying: 'warn', pending: 'accent' },
  ...{ latest: 'good', tie: 'warn', gap: 'warn', deleted: 'bad', paused: 'warn', active: 'good' },
};

export function toneOf(word: string): Tone {
  return TONES[word] ?? 'plain';
}

export function Badge({ word, tone = toneOf(word) }: { word: string; tone?: Tone }): JSX.Element {
  return <span class={`badge ${tone}`}>{word}</span>;
}

export function Heading(props: { title: string; note?: ComponentChildren; children?: ComponentChildren }): JSX.Element {
  const title = visible(props.title);
  useEffect(() => {
    document.title = `${title} · webhook-inbox`;
  }, [title]);
  return (
    <div class="heading">
      <div>
        <h1>{title}</h1>
        {props.note && <p>{props.note}</p>}
      </div>
      <div class="actions">{props.children}</div>
    </div>
  );
}

export function Card(props: { title?: string; aside?: ComponentChildren; children: ComponentChildren }): JSX.Element {
  return (
    <section class="card" aria-label={props.title}>
      {props.title && (
        <header>
          <h2>{props.title}</h2>
          <div class="actions">{props.aside}</div>
        </header>
      )}
      {props.children}
    </section>
  );
}

export function Table(props: { kind: string; columns: readonly string[]; children: ComponentChildren }): JSX.Element {
  return (
    <div class="scrolls">
      <table class={props.kind}>
        <thead>
          <tr>
            {props.columns.map((column) => (
              <th key={column}>{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>{props.children}</tbody>
      </table>
    </div>
  );
}

/** Labelled values. Those that are absent are left out. */
export function Facts({ facts }: { facts: Readonly<Record<string, ComponentChildren>> }): JSX.Element {
  return (
    <dl class="facts">
      {Object.entries(facts)
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** Text from outside: an id, a type, an error. */
export function Code({ text }: { text: string }): JSX.Element {
  const shown = visible(text);
  return (
    <span class="code" title={shown}>
      {shown}
    </span>
  );
}

/** A command for the inbox that the page shows. */
export function Command({ words }: { words: string }): JSX.Element {
  const line = ['webhook-inbox', words, knownAbout()?.targetFlags].filter(Boolean).join(' ');
  return <code class="command">{visible(line)}</code>;
}

export function Time({ at, isExact }: { at: string; isExact?: boolean }): JSX.Element {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = isExact ? undefined : setInterval(() => tick(Date.now()), 1_000);
    return () => clearInterval(timer);
  }, [isExact]);
  return (
    <time dateTime={at} title={at}>
      {isExact ? exactTime(at) : fromNow(at)}
    </time>
  );
}

/** A time shows as one, with the provider's spelling on hover. */
export function Version({ version, versionAt }: { version: string; versionAt?: string }): JSX.Element {
  if (!versionAt) return <Code text={version} />;
  return (
    <time dateTime={versionAt} title={visible(version)}>
      {exactTime(versionAt)}
      {/\.(?!000)\d+/.exec(versionAt)?.[0]}
    </time>
  );
}

export function CopyButton({ text, label }: { text: string; label: string }): JSX.Element {
  const [isCopied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1_500);
  };
  return (
    <button type="button" class="icon" title={label} aria-label={label} onClick={copy}>
      {isCopied ? <Check /> : <Copy />}
    </button>
  );
}

export function Choice<Value extends string>(props: {
  values: readonly Value[];
  value: Value;
  onChange(value: Value): void;
}): JSX.Element {
  return (
    <div class="choice">
      {props.values.map((value) => (
        <button key={value} type="button" aria-pressed={value === props.value} onClick={() => props.onChange(value)}>
          {value}
        </button>
      ))}
    </div>
  );
}

export function Select(props: {
  label: string;
  values: readonly string[];
  value: string | undefined;
  onChange(value: string): void;
}): JSX.Element {
  const { label, value = '' } = props;
  return (
    <select aria-label={label} value={value} onChange={(event) => props.onChange(event.currentTarget.value)}>
      {[...new Set(['', ...props.values, value])].map((option) => (
        <option key={option} value={option}>
          {option || `Any ${label.toLowerCase()}`}
        </option>
      ))}
    </select>
  );
}

export const RANGES: readonly Range[] = ['1h', '24h', '7d'];

export function rangeOf(text: string | undefined): Range {
  return RANGES.find((range) => range === text) ?? '24h';
}
