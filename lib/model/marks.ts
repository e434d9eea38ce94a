/** A hash of something that can tell apart two events under one id, such as their tenants. */
export interface Mark {
  /** A hash of what was read, and by which template. Only marks that agree in this can be compared. */
  readonly of: string;
  readonly value: string;
}

export const MARK_OF_LENGTH = 4;
export const MARK_VALUE_LENGTH = 10;
/** After an id, it stands for every id that is derived from it. */
export const ANY_NAMESAKE = '~~*';

const DERIVED = new RegExp(`(~~[\\w-]{${MARK_VALUE_LENGTH}})+$`);

/** The newcomer's first mark that shows it to be another event. Where nothing can be compared, it is the same one. */
export function differingMark(newcomer: readonly Mark[] = [], holder: readonly Mark[] = []): Mark | undefined {
  return newcomer.find(({ of, value }) => holder.some((other) => other.of === of && other.value !== value));
}

/** The id of an event whose own id another event holds. One mark is enough, so a listed copy that lacks others finds it. */
export function derivedId(id: string, mark: Mark): string {
  return `${id}~~${mark.value}`;
}

/** The id as the provider gave it. Which event gets to keep it depends on their arrival. */
export function providerIdOf(id: string): string {
  return id.replace(DERIVED, '');
}

interface Marked {
  readonly id: string;
  readonly marks?: readonly Mark[];
}

/** An id that no other event under its provider's id has, in any inbox. A derived id depends on what came before. */
export function unsharedIdOf({ id, marks = [] }: Marked): string {
  return marks.reduce(derivedId, providerIdOf(id));
}

/** What an event's idempotency keys are made from. */
export function idForKeysOf(event: Marked): string {
  return event.marks?.some((mark) => event.id.endsWith(derivedId('', mark))) ? unsharedIdOf(event) : event.id;
}
