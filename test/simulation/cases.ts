/** What the workload is meant to bring about, by topic. Each is counted where the checker sees it happen. */
export const CASES = {
  'Different events under one id': [
    'namesakes told apart by tenant',
    'namesakes told apart by type',
    'namesakes told apart by distinct',
    'namesakes stored at once',
    'namesakes retried',
    'namesakes retried after the first expired',
    'namesakes found by a poll',
    'namesakes tied on one object',
  ],
  'One fact under two ids': ['copies', 'copies stored at once', 'copies after retention', 'copies replayed by id'],
  Filters: ['events filtered by a source', 'events filtered by a destination'],
  'Unparseable bodies': ['unparseable bodies stored', 'unparseable bodies dead', 'unparseable bodies discarded'],
  'Renamed destinations': [
    'renames',
    'second renames',
    'calls under a new name',
    'attempts carried on under a new name',
  ],
  'Large bodies and snapshots': ['deletions from S3'],
  Erasure: ['events erased on arrival'],
} as const;
