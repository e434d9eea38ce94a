import type { z } from 'zod';
import { UserError } from '../model/errors';
import { suggestion } from './nearest';

type Path = readonly PropertyKey[];

const SECRET_KEYS = /^((signing|webhook)?secrets?|apikey)$/i;
const SECRET_FIX = 'secrets stay out of config; run: webhook-inbox secrets set NAME';

/** Collects what is wrong with a config, so that one run names all of it. */
export class Problems {
  private readonly lines: string[] = [];

  add(path: Path, message: string): void {
    const place = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
    this.lines.push(place ? `${place.slice(1)}: ${message}` : message);
  }

  /** Undefined when the value has problems. */
  parse<Schema extends z.ZodType>(schema: Schema, value: unknown, path: Path): z.output<Schema> | undefined {
    const result = schema.safeParse(value, { error: explainIssue });
    if (!result.success) this.addIssues(result.error.issues, path);
    return result.data;
  }

  throwIfAny(origin: string): void {
    if (this.lines.length === 1) throw new UserError(`${origin}: ${this.lines[0]}`);
    if (this.lines.length > 1) throw new UserError([`${origin}:`, ...this.lines].join('\n  '));
  }

  private addIssues(issues: readonly z.core.$ZodIssue[], parent: Path): void {
    for (const issue of issues) {
      const path = [...parent, ...issue.path];
      const meant = issue.code === 'invalid_union' ? issue.errors.filter(fitsInShape) : [];
      const nearest = meant.sort((a, b) => a.length - b.length)[0];
      if (nearest) this.addIssues(nearest, path);
      else if (issue.code === 'invalid_union')
        this.add(path, [...new Set(issue.errors.flat().map(({ message }) => message))].join(', or '));
      else if (issue.code === 'invalid_key') this.addIssues(issue.issues, path);
      else this.add(path, issue.message);
    }
  }
}

/** Whether the value was of the kind that this branch of a union takes. */
function fitsInShape(issues: readonly z.core.$ZodIssue[]): boolean {
  return !issues.some(({ code, path }) => path.length === 0 && (code === 'invalid_type' || code === 'invalid_value'));
}

function explainIssue(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'unrecognized_keys': {
      const known = Object.keys((issue.inst as z.ZodObject).shape);
      const fix = (key: string): string => (SECRET_KEYS.test(key) ? SECRET_FIX : suggestion(key, known));
      return issue.keys.map((key) => `unknown key "${key}"; ${fix(key)}`).join(' ');
    }
    case 'invalid_value':
      return `must be ${issue.values.map((value) => JSON.stringify(value)).join(' or ')}`;
    case 'invalid_type': {
      const expected = { array: 'a list', record: 'an object', object: 'an object' }[issue.expected as string];
      return issue.input === undefined ? 'is required' : `must be ${expected ?? `a ${issue.expected}`}`;
    }
    default:
      return undefined;
  }
}
