export type { EventListQuery, EventQuery, ReplayOptions, ReplayResult } from '../client/queries';
export type { AttemptDetail, EventDetail, EventSummary, RunDetail } from '../operations/events';
export { type SignOptions, sign } from '../providers/tools/sign';
export type { CapturedCall, CapturedMessage, CapturedRequest } from './captured';
export {
  type SendOptions,
  type SendResult,
  type StartInboxOptions,
  startInbox,
  type TestDatabase,
  type TestInbox,
} from './start-inbox';
