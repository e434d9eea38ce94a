import { describePresets } from './preset-cases';

describePresets({ first: 1 });
