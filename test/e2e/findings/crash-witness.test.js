import { expect, test } from 'vitest';
import { confirm } from '../../../src/findings/confirm.js';
import { runWitness } from '../../../src/findings/run-witness.js';
import { openProject, openSites, siteFor } from '../../../src/pipeline/stages/build.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { withCleanup } from '../../../src/program/lifetimes.js';
import { number, refTo } from '../../../src/program/sequence.js';
import { folderWith, progress } from '../../support/projects.js';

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
  const sites = await openSites(subject, scratch, progress);
  const { happened, source } = await confirm(subject.spec, { sites, purpose: 'finding' }, defect, 'witness');
  expect(happened).toMatch(/heap-buffer-overflow/);
  const fixed = await siteFor(await openProject({ folder: library('0'), progress }), 'sanitized', scratch);
  expect(await runWitness(fixed, { file: 'witness.c', source })).toEqual({ kind: 'passes' });
});
