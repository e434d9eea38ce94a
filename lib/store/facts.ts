import type { StoredEvent } from './event-item';
import { factKey } from './keys';
import { FORMAT_VERSION } from './schema';
import type { Table } from './table';

export type Claimant = Pick<StoredEvent, 'source' | 'id' | 'putToken'>;

/** Who owns each fact. An owner is never forgotten, so a fact is known after its event has expired. */
export class Facts {
  constructor(private readonly table: Table) {}

  /** Safe to repeat. Gives the id of the event that owns the fact, if another does. */
  async take({ source, id, putToken }: Claimant, fact: string): Promise<string | undefined> {
    const { applied, item } = await this.table.put(
      { pk: factKey(source, fact), v: FORMAT_VERSION, own: putToken, id },
      { condition: 'attribute_not_exists(#pk)' },
    );
    return applied || item?.own === putToken ? undefined : String(item?.id);
  }
}
