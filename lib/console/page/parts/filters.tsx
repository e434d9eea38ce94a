import { X } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { EVENT_STATUSES } from '../../../model/progress';
import type { Read } from '../client';
import type { Params } from '../links';
import { Code, Select } from './basics';
import { TimeBound } from './time-bound';

export function Filters(props: { about: Read<'about'>; params: Params; onChange(changes: Params): void }): JSX.Element {
  const { about, params, onChange } = props;
  const field = (name: string) => ({
    value: params[name],
    onChange: (value: string | undefined) => onChange({ [name]: value }),
  });
  return (
    <div class="filters">
      <Select label="Status" values={EVENT_STATUSES} {...field('status')} />
      <Select label="Source" values={about.sources} {...field('source')} />
      <Select label="Destination" values={about.destinations} {...field('destination')} />
      <Text label="Type" placeholder="Type, as invoice.*" {...field('type')} />
      <Text label="Error" placeholder="Error contains" {...field('error')} />
      <div class="times">
        <TimeBound label="From" side="start" {...field('since')} />
        <TimeBound label="To" side="end" {...field('until')} />
      </div>
      <div class="chips">
        {Object.entries({ q: 'Id', object: 'Object', tenant: 'Tenant', subject: 'Subject', group: 'Group' })
          .filter(([name]) => params[name])
          .map(([name, label]) => (
            <button
              key={name}
              type="button"
              class="chip"
              title="Remove"
              onClick={() => onChange({ [name]: undefined })}
            >
              {label} <Code text={params[name] ?? ''} /> <X />
            </button>
          ))}
      </div>
    </div>
  );
}

/** It keeps its own text while that is typed, so that a refresh of the list does not wipe it. */
function Text(props: {
  label: string;
  placeholder: string;
  value?: string;
  onChange(value: string): void;
}): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (input.current) input.current.value = props.value ?? '';
  }, [props.value]);
  return (
    <input
      ref={input}
      aria-label={props.label}
      placeholder={props.placeholder}
      spellcheck={false}
      onChange={(event) => props.onChange(event.currentTarget.value.trim())}
    />
  );
}
