export type { AttemptDetail, EventDetail, RunDetail } from '../operations/events';
export { type SignOptions, sign } from '../providers/tools/sign';
export type { CapturedCall, CapturedMessage, CapturedRequest } from './captured';
export { type SendOptions, type SendResult, type StartInboxOptions, startInbox, type TestInbox } from './start-inbox';
