import { CLASSIC } from './lists/classic';
import { ERASURE } from './lists/erasure';
import { IDENTITY } from './lists/identity';
import { LANES } from './lists/lanes';
import { OBJECTS } from './lists/objects';
import { RECOVERY } from './lists/recovery';
import { RESTORES } from './lists/restores';
import { ROUTES } from './lists/routes';
import { RUNS } from './lists/runs';
import { SECRETS } from './lists/secrets';
import { STORAGE } from './lists/storage';
import type { Mutation } from './mutation';

/** The classic mistakes come first, since a slice runs only as many as its time allows. */
export const MUTATIONS: readonly Mutation[] = [
  ...CLASSIC,
  ...SECRETS,
  ...STORAGE,
  ...RUNS,
  ...IDENTITY,
  ...OBJECTS,
  ...RECOVERY,
  ...LANES,
  ...ROUTES,
  ...ERASURE,
  ...RESTORES,
];
