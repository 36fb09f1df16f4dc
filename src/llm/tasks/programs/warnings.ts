// Compiles a model's program as it would stand in the suite, with the project's warnings, while a repair can still be asked for.
import type { TestSite } from '../../../exec/programs/site.js';
import { warningsOf } from '../../../suite/verify/warnings.js';
import { type TriedProgram, type PrintOptions, printTest } from './print.js';
import { declaratorsOf, nameDeclaredBy } from '../../../source/syntax-tree.js';

interface Warning {
  readonly reason: string;
  readonly code: string | undefined;
}

/** A variable that is only unused is no warning, since the test can say that it is. */
export async function checkWarnings(
  sites: readonly TestSite[],
  options: PrintOptions,
  tried: TriedProgram,
): Promise<{ unused: string[]; warning: Warning | undefined }> {
  const { program } = tried;
  const { text } = printTest(options, tried);
  const warnings = (await warningsOf(sites, `draft_${program.id}.c`, text)).map((each) => ({
    reason: `the project's compiler warns: ${each.text}`,
    code: text.split('\n')[(each.places[0]?.line ?? 0) - 1]?.trim(),
  }));
  const declared = program.statements.flatMap(({ node }) =>
    node.type === 'declaration' ? declaratorsOf(node).map(nameDeclaredBy) : [],
  );
  const unusedIn = ({ reason }: Warning): string | undefined =>
    declared.find(
      (name) => reason.includes(`unused variable '${name}'`) || reason.includes(`variable '${name}' set but not used`),
    );
  return {
    unused: [...new Set(warnings.flatMap((each) => unusedIn(each) ?? []))],
    warning: warnings.find((each) => !unusedIn(each)),
  };
}
