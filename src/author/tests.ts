// Chooses the model's programs that go into the suite as they are.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pMap from 'p-map';
import { reduce } from '../program/reduce.js';
import type { SourceTest } from '../program/test-case.js';
import { runTool } from '../project/variants.js';
import { userFlags } from '../runner/harness.js';
import type { Desk, Valid } from './desk.js';
import { printTest } from './publish.js';
import { normalForm } from './source/conditions.js';
import { declaratorsOf, nameDeclaredBy } from './source/syntax.js';

async function published(desk: Desk, valid: Valid): Promise<SourceTest> {
  const { machine, library, folder, variant } = desk.premises.sites.measured;
  const file = `draft_${valid.program.id}.c`;
  await writeFile(join(folder, file), printTest(desk.publishing, valid).text);
  const { output } = await runTool(machine, library, folder, [
    variant.compiler,
    '-fsyntax-only',
    '-Wall',
    ...userFlags(library),
    file,
  ]);
  const declared = valid.program.statements.flatMap(({ node }) =>
    node.type === 'declaration' ? declaratorsOf(node).map(nameDeclaredBy) : [],
  );
  const unused = declared.filter(
    (name) => output.includes(`unused variable '${name}'`) || output.includes(`variable '${name}' set but not used`),
  );
  return printTest(desk.publishing, valid, unused);
}

/** The few that keep every branch and every distinct assertion. One that the search has whole, and that asserts nothing, is left to it. */
export async function sourceTests(desk: Desk, programs: readonly Valid[]): Promise<SourceTest[]> {
  const candidates = programs
    .filter(({ isLifted, assertions }) => !isLifted || assertions.length > 0)
    .filter((valid) => printTest(desk.publishing, valid).grounds?.length)
    .toSorted((a, b) => (a.program.id < b.program.id ? -1 : 1))
    .map((valid) => ({
      item: valid,
      features: [
        ...valid.features,
        ...valid.assertions.map(({ node, quote }) => quote?.text ?? normalForm(node, desk.model.constants)),
      ],
      weight: 10 + valid.program.statements.length,
    }));
  return pMap(reduce(candidates), ({ item }) => published(desk, item), {
    concurrency: desk.premises.sites.measured.machine.jobs,
  });
}
