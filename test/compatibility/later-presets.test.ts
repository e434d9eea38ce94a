// Apart from the first release's presets, since these take too long for CI.
import { describePresets } from './preset-cases';

describePresets({ first: 2 });
