// Single steps of triage, on sequences that are written out.
import { expect, test } from 'vitest';
import { confirm } from '../../../src/findings/confirm.js';
import { findCounterexample } from '../../../src/findings/reduce.js';
import { openTriageContext } from '../../../src/findings/triage.js';
import { withRunner } from '../../../src/exec/harness/runner.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { runWitness } from '../../../src/findings/run-witness.js';
import { openProject, siteFor } from '../../../src/pipeline/stages/build.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { withCleanup } from '../../../src/program/lifetimes.js';
import { number, refTo } from '../../../src/program/sequence.js';
import { fixture, folderWith, progress } from '../../support/projects.js';

const library = (fault) =>
  folderWith({
    'tree.h':
      'typedef struct tree tree;\ntree *tree_new(void);\nvoid tree_free(tree *);\ntree *tree_new_child(tree *parent, int age);\n',
    'tree.c': `#include <stdlib.h>
#include "tree.h"
struct tree { tree *child; };
tree *tree_new(void) { return calloc(1, sizeof(tree)); }
void tree_free(tree *node) { if (node) tree_free(node->child); free(node); }
tree *tree_new_child(tree *parent, int age) { return parent[${fault}].child = tree_new(); }
`,
  });

test('the witness of a crash passes once the fault is fixed, whoever owns what the call makes', async () => {
  const subject = await openSubject({ folder: library('age == 7'), progress });
  const scratch = folderWith();
  const sequence = withCleanup(subject.spec, [
    { id: 0, op: 'tree_new', args: [] },
    { id: 1, op: 'tree_new_child', args: [refTo({ step: 0 }), number(7)] },
  ]);
  // Only a run that got to the end could show that the parent frees its child.
  expect(sequence.cleanup).toHaveLength(2);
  const defect = {
    kind: 'crash',
    family: 'crash(tree_new_child)',
    functions: ['tree_new_child'],
    expected: 'tree_new_child returns',
    test: { kind: 'sequence', id: 'a', sequence, focus: 1, observers: [], invariants: [] },
  };
  const sites = { sanitized: await siteFor(subject, 'sanitized', scratch) };
  const { happened, source } = await confirm(subject.spec, { sites, purpose: 'finding' }, defect, 'witness');
  expect(happened).toMatch(/heap-buffer-overflow/);
  const fixed = await siteFor(await openProject({ folder: library('0'), progress }), 'sanitized', scratch);
  expect(await runWitness(fixed, { file: 'witness.c', source })).toEqual({ kind: 'passes' });
});

test('a call that cannot report failure may ignore a position that is not there', async () => {
  const subject = await openSubject({ folder: fixture('cell'), progress });
  const oracles = new OracleSet(subject.spec, subject.choices);
  const rule = oracles.rules.find(({ key }) => key === 'success-has-effect(cell_insert, cell_size)');
  await withRunner(subject.harness, async (runner) => {
    const isBroken = async (...numbers) => {
      const steps = [
        { id: 0, op: 'cell_new_list', args: [] },
        { id: 1, op: 'cell_insert', args: [refTo({ step: 0 }), ...numbers.map(number)] },
      ];
      return (
        (await findCounterexample(openTriageContext(oracles, runner, 0), rule, { steps, anchor: 1, salt: 0 })) !==
        undefined
      );
    };
    expect([await isBroken(-1, 1), await isBroken(5, 1), await isBroken(0, 13)]).toEqual([false, false, true]);
  });
});
