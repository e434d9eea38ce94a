// What came with format 2. The subjects share one file, since each file takes seconds to load the SDK.

import * as credentials from './features/credentials';
import * as events from './features/events';
import * as lanes from './features/lanes';
import * as lines from './features/lines';
import * as notes from './features/notes';
import * as objects from './features/objects';
import { describeLeftBehind } from './left-behind';

for (const [subject, { check, ...scenario }] of Object.entries({ events, lanes, lines, notes, objects, credentials }))
  describeLeftBehind(subject, { ...scenario, first: 2 }, check);
