import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';

type Side = 'start' | 'end';

/** What a missing time, and the seconds of a given one, stand for. */
const FILLERS = { start: { time: '00:00', rest: ':00.000' }, end: { time: '23:59', rest: ':59.999' } };
/** A year that is being typed passes through 0002, 0020 and 0202. */
const WHOLE_DATE = /^[1-9]\d{3}-/;

/**
 * One end of a time range, in the reader's zone. A day without a time is taken whole, and a time without a day is today's.
 * They are two fields, since a browser tells nothing of a single one until all of it is filled.
 */
export function TimeBound(props: {
  label: string;
  side: Side;
  value: string | undefined;
  onChange(value: string | undefined): void;
}): JSX.Element {
  const { label, side, value } = props;
  const date = useRef<HTMLInputElement>(null);
  const time = useRef<HTMLInputElement>(null);
  const [problem, setProblem] = useState<string>();
  const typed = (): string | undefined => boundOf(side, date.current?.value, time.current?.value);

  useEffect(() => {
    if (!date.current || !time.current || (date.current.value && typed() === value)) return;
    const [day = '', minute = ''] = localParts(value);
    // A date that is being typed over has no value meanwhile, and setting it would wipe the rest.
    if (date.current.value !== day) date.current.value = day;
    if (time.current.value !== minute) time.current.value = minute === FILLERS[side].time ? '' : minute;
    setProblem(undefined);
  }, [value]);

  const isDateBegun = (): boolean => {
    const { validity, value = '' } = date.current ?? {};
    return Boolean(validity?.badInput) || (value !== '' && !WHOLE_DATE.test(value));
  };
  const apply = (): void => {
    if (isDateBegun()) return;
    setProblem(undefined);
    props.onChange(typed());
  };
  const check = (): void => {
    if (isDateBegun()) setProblem('This date is not whole, so it is not applied.');
    else if (time.current?.validity.badInput) setProblem('This time is not whole, so it is not applied.');
    else setProblem(undefined);
  };
  return (
    <div class="bound">
      <label>
        {label}
        <input ref={date} type="date" max="9999-12-31" onChange={apply} onBlur={check} />
      </label>
      <input ref={time} type="time" aria-label={`Time of the ${side}`} onChange={apply} onBlur={check} />
      {problem && (
        <small class="error" role="alert">
          {problem}
        </small>
      )}
    </div>
  );
}

function boundOf(side: Side, day = '', minute = ''): string | undefined {
  if (!day && !minute) return undefined;
  const { time, rest } = FILLERS[side];
  return new Date(`${day || localParts(new Date().toJSON())[0]}T${minute || time}${rest}`).toJSON();
}

function localParts(at: string | undefined): string[] {
  const date = new Date(at ?? '');
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 16).split('T') ?? [];
}
