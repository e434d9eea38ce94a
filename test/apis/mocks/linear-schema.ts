import { buildSchema } from 'graphql';
import { connectionTypes } from './graphql-server';

const PAGE = `first: Int, after: String, last: Int, before: String, includeArchived: Boolean, orderBy: PaginationOrderBy`;
const STORED = 'id: ID!, createdAt: DateTime!, updatedAt: DateTime!, archivedAt: DateTime';
const TIMES = 'createdAt: DateComparator, updatedAt: DateComparator';

/** A part of Linear's schema, with the names and types of `@linear/sdk` 104.2.0. */
export const linearSchema = buildSchema(`
  scalar DateTime scalar DateTimeOrDuration scalar TimelessDate scalar JSONObject

  type Query {
    organization: Organization!
    issue(id: String!): Issue!
    comment(id: String): Comment!
    project(id: String!): Project!
    webhook(id: String!): Webhook!
    issues(${PAGE}, filter: IssueFilter): IssueConnection!
    comments(${PAGE}, filter: CommentFilter): CommentConnection!
    projects(${PAGE}, filter: ProjectFilter): ProjectConnection!
    webhooks(${PAGE}): WebhookConnection!
  }
  type Mutation {
    webhookCreate(input: WebhookCreateInput!): WebhookPayload!
    webhookUpdate(id: String!, input: WebhookUpdateInput!): WebhookPayload!
  }
  ${connectionTypes('Issue', 'Comment', 'Project', 'IssueLabel', 'Webhook')}
  enum PaginationOrderBy { createdAt updatedAt }
  input DateComparator {
    gt: DateTimeOrDuration, gte: DateTimeOrDuration, lt: DateTimeOrDuration, lte: DateTimeOrDuration
  }
  input IssueFilter { ${TIMES} }
  input CommentFilter { ${TIMES} }
  input ProjectFilter { ${TIMES} }

  type Organization { id: ID!, name: String!, urlKey: String! }
  type Team { id: ID!, key: String!, name: String! }
  type User { id: ID!, name: String!, email: String!, url: String!, avatarUrl: String }
  type WorkflowState { id: ID!, name: String!, type: String!, color: String! }
  type IssueLabel { id: ID!, name: String!, color: String! }
  type Cycle { id: ID!, name: String, number: Float! }
  type ProjectMilestone { id: ID!, name: String! }
  type ProjectStatus { id: ID!, name: String!, type: ProjectStatusType!, color: String! }
  enum ProjectStatusType { backlog canceled completed paused planned started }
  enum ProjectUpdateHealthType { atRisk offTrack onTrack }

  type Issue {
    ${STORED}
    identifier: String!, number: Float!, title: String!, description: String, url: String!, trashed: Boolean
    priority: Float!, priorityLabel: String!, estimate: Float, sortOrder: Float!, dueDate: TimelessDate
    startedAt: DateTime, completedAt: DateTime, canceledAt: DateTime, previousIdentifiers: [String!]!
    state: WorkflowState!, team: Team!, assignee: User, creator: User, parent: Issue, cycle: Cycle
    project: Project, projectMilestone: ProjectMilestone
    labelIds: [String!]!, labels(${PAGE}): IssueLabelConnection!
  }
  type Comment {
    ${STORED}
    body: String!, url: String!, editedAt: DateTime, resolvedAt: DateTime, quotedText: String, reactionData: JSONObject!
    issue: Issue, issueId: String, parent: Comment, parentId: String, projectUpdateId: String, user: User
  }
  type Project {
    ${STORED}
    name: String!, description: String!, content: String, slugId: String!, url: String!, color: String!, icon: String
    priority: Int!, progress: Float!, sortOrder: Float!, labelIds: [String!]!, trashed: Boolean
    status: ProjectStatus!, state: String!, health: ProjectUpdateHealthType, lead: User, creator: User
    startDate: TimelessDate, targetDate: TimelessDate, startedAt: DateTime, completedAt: DateTime, canceledAt: DateTime
  }

  type Webhook {
    ${STORED}
    url: String, label: String, enabled: Boolean!, secret: String, resourceTypes: [String!]!
    allPublicTeams: Boolean!, team: Team, creator: User, failures: [WebhookFailureEvent!]!
  }
  type WebhookFailureEvent {
    id: ID!, createdAt: DateTime!, executionId: String!, httpStatus: Float, responseOrError: String, url: String!
    webhook: Webhook!
  }
  type WebhookPayload { success: Boolean!, lastSyncId: Float!, webhook: Webhook! }
  input WebhookCreateInput {
    url: String!, resourceTypes: [String!]!, secret: String, label: String, enabled: Boolean
    teamId: String, allPublicTeams: Boolean
  }
  input WebhookUpdateInput { url: String, resourceTypes: [String!], secret: String, label: String, enabled: Boolean }
`);
