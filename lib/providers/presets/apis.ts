// Written by `npm run presets` from the files in this folder.
import type { ApiCode } from '../api/api-code';
import { githubCode } from './github/api-code';
import { shopifyCode } from './shopify/api-code';
import { stripeCode } from './stripe/api-code';

/** Apart from `PRESETS`, so that a Lambda's bundle holds these and no preset's data. */
export const PRESET_API_CODE: Readonly<Record<string, ApiCode>> = {
  'github': githubCode,
  'shopify': shopifyCode,
  'stripe': stripeCode,
};
