/** The newest stored format that a published release writes. Fixtures up to it are frozen. Raise it after a release. */
export const RELEASED_FORMAT = 1;
