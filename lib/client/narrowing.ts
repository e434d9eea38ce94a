import { UserError } from '../model/errors';

/** These may be absent, but not undefined, as they are when a payload lacks the field that they came from. */
const NARROWING = ['id', 'object', 'subject', 'tenant'];

/** Gives `value` back. `origin` names the argument. */
export function narrowed<Value>(origin: string, value: Value): Value {
  const [key] =
    Object.entries(value ?? {}).find(([name, given]) => NARROWING.includes(name) && given === undefined) ?? [];
  if (key === undefined) return value;
  throw new UserError(
    `${origin}: ${key}: is undefined, and without it this would reach far more; give it a value, or leave it out`,
  );
}
