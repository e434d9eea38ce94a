import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import ts from 'typescript';
import { ROOT } from './edits';

export interface Check {
  readonly file: string;
  /** Undefined unless it is spelt out. */
  readonly condition?: string;
}

/** Every call of `world.require` in the simulation and the models. */
export function checksInSource(): Check[] {
  const files = ['test/simulation', 'virtual-aws'].flatMap((folder) =>
    readdirSync(path.join(ROOT, folder), { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('.ts'))
      .map((name) => path.posix.join(folder, ...name.split(path.sep))),
  );
  return files.flatMap((file) => {
    const checks: Check[] = [];
    const visit = (node: ts.Node): void => {
      if (
        ts.isCallExpression(node) &&
        ts.isPropertyAccessExpression(node.expression) &&
        node.expression.name.text === 'require'
      ) {
        const [, condition] = node.arguments;
        checks.push({ file, condition: condition && ts.isStringLiteral(condition) ? condition.text : undefined });
      }
      node.forEachChild(visit);
    };
    visit(ts.createSourceFile(file, readFileSync(path.join(ROOT, file), 'utf8'), ts.ScriptTarget.Latest));
    return checks;
  });
}
