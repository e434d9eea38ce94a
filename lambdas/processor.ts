import type { ProcessorConfig } from '../lib/config/function-configs';
import { createProcessor } from '../lib/process/processor';
import { routeStrayErrors } from '../lib/process/strays';
import type { LambdaSetup } from '../lib/runtime/runtime';
import { createStore } from '../lib/store/store';

export function createHandler(setup: LambdaSetup<ProcessorConfig>): ReturnType<typeof createProcessor> {
  routeStrayErrors();
  return createProcessor(setup, createStore(setup));
}
