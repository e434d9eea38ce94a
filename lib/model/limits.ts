/** Lambda takes 6 MB for the whole invocation, and base64 adds a third. A compressed body has this limit once inflated. */
export const MAX_BODY_BYTES = 4 * 1024 * 1024;

/** Lambda's, for the request as API Gateway encodes it. Escaping can take a smaller body of text past it. */
export const MAX_INVOCATION_BYTES = 6 * 1024 * 1024;

/** API Gateway's, for the request line and the headers together. */
export const MAX_HEADER_BYTES = 10 * 1024;

export const MAX_BATCH_EVENTS = 5_000;

/** A deeper body is stored and delivered as bytes, without a payload. */
export const MAX_NESTING = 200;

/** Of JSON or a form, where the scheme has to parse a stranger's body to verify it. */
export const MAX_UNPROVEN_VALUES = 50_000;

/** Of a body that has to be unwrapped to find its proof. Each layer copies it several times. */
export const MAX_WRAPPED_PROOF_BYTES = 1024 * 1024;

/** A larger body is not parsed before its proof, as to see whether it is a handshake. */
export const MAX_GLIMPSED_BYTES = 64 * 1024;

export const MAX_FORM_PARTS = 1_000;

/** Elements and attributes together. XML may also be no deeper than `MAX_NESTING`. */
export const MAX_XML_NODES = 100_000;

/** Each item of a batch stores the fields around it. Past this much JSON at one level, the largest are left out. */
export const MAX_PARENT_BYTES = 32 * 1024;

/** A longer id, type or tenant is cut and ends in a hash of the whole, so it stays distinct. */
export const MAX_IDENTITY_LENGTH = 512;

/** DynamoDB takes 100 items in a transaction, and the success mark is one. */
export const MAX_TRANSACT_ITEMS = 99;
