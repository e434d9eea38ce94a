export type { InboxErrorCode } from '../model/errors';
export type { AttemptDetail, EventDetail, EventSummary, RunDetail } from '../operations/events';
export type { ListedObject, ObjectDetail } from '../operations/objects';
export type { SecretResult } from '../operations/secrets';
export type { Tenant } from '../operations/tenants';
export { type ConnectOptions, connect } from './connect';
export type { InboxClient, SecretOptions } from './inbox-client';
export { InboxError } from './inbox-error';
export type {
  EraseRequest,
  EraseResult,
  EventListQuery,
  EventQuery,
  ObjectQuery,
  ReplayOptions,
  ReplayResult,
} from './queries';
