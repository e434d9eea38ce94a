// Which test files run where. `npm test` runs those in neither list, `.ci/run` adds the first, and
// `npm run test:release` runs the second. A file in both lists is left to the second.

const within = (folder, names) => names.split(' ').map((name) => `${folder}/${name}`);

/** Slow, or in need of outside data, a browser, PostgreSQL or moto. */
const CI = [
  ...[
    'apis/',
    'aws/',
    'browser/',
    'deploy/',
    'docs/',
    'forward/',
    'infra/',
    'move/',
    'postgres/',
    'shared/',
    'tenants/',
    'volume/',
  ],
  ...within('providers', 'own-requests pipeline properties repeated-requests sameness'),
  ...within('compatibility', 'coverage features local-data manifest presets resources'),
  ...[
    'console/api',
    'console/deployed',
    'intake/unparsed',
    'lanes/lanes',
    'operations/bulk-runs',
    'operations/last-event',
    'testing/capture',
  ],
];

/** Too slow for CI's twenty minutes on two busy cores. */
const RELEASE = [
  ...['backfill/', 'release/', 'simulation/', 'vendors/', 'reconcile/stripe-poll'],
  ...within('apis', 'objects polls'),
  ...within('browser', 'features groups lanes place truth views'),
  ...within('compatibility', 'backup databases embedded-database later-presets'),
  ...within('docs', 'client-apps ledger-app migration mirror-recipes released-projects stages'),
  ...within('forward', 'order unchanged-routes'),
  ...within('infra', 'bundling databases'),
  ...within('move', 'merge-keys merge-objects'),
  ...within('postgres', 'connections crashes mirror orms'),
  ...within(
    'volume',
    'budget commands dev dev-restarts erase first-webhook init-forward kill replay secrets-cli start-inbox tenants-cli',
  ),
];

const anyOf = (entries) =>
  `test/(${entries.map((entry) => (entry.endsWith('/') ? entry : `${entry}\\.test`)).join('|')})`;

/** The patterns of the files that a suite leaves out, by the value of `SUITE`. */
module.exports = {
  quick: [`<rootDir>/${anyOf([...CI, ...RELEASE])}`],
  ci: [`<rootDir>/(?!${anyOf(CI)})`, `<rootDir>/${anyOf(RELEASE)}`],
  release: [`<rootDir>/(?!${anyOf(RELEASE)})`],
};
