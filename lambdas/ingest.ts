import type { IngestConfig } from '../lib/config/function-configs';
import { createIngest } from '../lib/ingest/ingest';
import type { LambdaSetup } from '../lib/runtime/runtime';
import { createIntakeStore } from '../lib/store/intake-store';

export function createHandler(setup: LambdaSetup<IngestConfig>): ReturnType<typeof createIngest> {
  return createIngest(setup, createIntakeStore(setup));
}
