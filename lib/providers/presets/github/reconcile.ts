/** The keys that GitHub adds to a source's `reconcile`. */
export interface GithubReconcile {
  /** GitHub: `repos/{owner}/{repo}`, `orgs/{org}` or `app/hook`. With `/hooks/{id}`, it names one of their hooks. */
  readonly hook?: string;
  /** GitHub: the app whose private key is the API key. */
  readonly appId?: string | number;
}
