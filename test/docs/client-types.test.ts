import { typeErrors } from './typescript';

const errorsOf = (options) => {
  const code = `import { connect } from 'webhook-inbox/client';
    const url: string = (await (await connect()).secrets.set('woo', 'secret', ${options})).url;`;
  return typeErrors([{ place: 'sign-up', code }], []);
};

test("secrets.set is typed to give a URL for a tenant's secret, and only for that", () => {
  expect(errorsOf("{ tenant: 'shop-1' }")).toBe('');
  expect(errorsOf('{ api: true }')).toContain("'string | undefined'");
});
