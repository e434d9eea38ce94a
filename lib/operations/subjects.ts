import { givesSubjects } from '../config/source-traits';
import { UserError } from '../model/errors';
import { assertUpToDate, type Inbox } from './inbox';

/** Whether that source, or any, gives its events a subject. */
export function hasSubjects({ config, isOutdated }: Inbox, source?: string): boolean {
  return (
    !isOutdated && Object.values(config.sources).some((one) => one.name === (source ?? one.name) && givesSubjects(one))
  );
}

/** Before a search by subject. */
export function assertSubjectIndex(inbox: Inbox): void {
  assertUpToDate(inbox, 'has no subjects');
}

/** After a search by subject that has found nothing, which must not pass for proof that nothing is stored. */
export function assertSubjects(inbox: Inbox, source: string | undefined): void {
  if (hasSubjects(inbox, source)) return;
  const lack = source === undefined ? 'no source has a "subject"' : `${source} has no "subject"`;
  throw new UserError(`${lack}, so nothing can be found by one; set it in config, as "{body.customer.id}"`);
}
