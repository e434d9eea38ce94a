import { formatSpan } from '../../model/format-span';

const TO_THE_SECOND: Intl.DateTimeFormatOptions = {
  ...{ month: 'short', day: 'numeric' },
  ...{ hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23' },
};
const thisYear = new Intl.DateTimeFormat(undefined, TO_THE_SECOND);
const anyYear = new Intl.DateTimeFormat(undefined, { ...TO_THE_SECOND, year: 'numeric' });

/** Spells out terminal escapes and marks that reorder text, so that they can be seen and are harmless when copied. */
export function visible(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function fromNow(at: string): string {
  const seconds = Math.trunc((Date.parse(at) - Date.now()) / 1000);
  const span = formatSpan(Math.abs(seconds) * 1000);
  return seconds === 0 ? 'now' : seconds > 0 ? `in ${span}` : `${span} ago`;
}

export function exactTime(at: string | number): string {
  const date = new Date(at);
  return (date.getFullYear() === new Date().getFullYear() ? thisYear : anyYear).format(date);
}

export function figure(value: number): string {
  return value.toLocaleString('en');
}

export function counted(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? '' : 's'}`;
}
