// Under a budget of time, with more than one core, the search goes on while laws are learned.
import { expect, test } from 'vitest';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { planFor } from '../../../src/pipeline/stages/search.js';
import { ruleKey } from '../../../src/relations/relation.js';
import { search } from '../../../src/search/search.js';
import { folderWith, progress } from '../../support/projects.js';

const FILES = {
  'pile.h': `#include <stddef.h>
typedef struct pile pile;
pile *pile_new(void);
void pile_free(pile *self);
void pile_push(pile *self, int item);
int pile_pop(pile *self);
size_t pile_size(const pile *self);
`,
  'pile.c': `#include <stdlib.h>
#include "pile.h"
struct pile { size_t size; int items[64]; };
pile *pile_new(void) { return calloc(1, sizeof(pile)); }
void pile_free(pile *self) { free(self); }
void pile_push(pile *self, int item) { if (self->size < 64) self->items[self->size++] = item; }
int pile_pop(pile *self) { return self->size > 0 ? self->items[--self->size] : 0; }
size_t pile_size(const pile *self) { return self->size; }
`,
};

const lawsIn = ({ spec }) => spec.callables.flatMap(({ contract }) => contract.laws ?? []);
const isTested = (state) =>
  lawsIn(state).some(({ relation, functions }) => state.violationLog.tally(ruleKey(relation, functions)).held > 0);

test('slices are merged during learning, and test what it finds', async () => {
  const subject = await openSubject({ folder: folderWith(FILES), flags: { time: '30', jobs: '2' }, progress });
  let slicesBeforeLaws = 0;
  const result = await search(subject.spec, {
    ...planFor(subject),
    onProgress(state) {
      if (lawsIn(state).length === 0) slicesBeforeLaws = state.timeline.length;
    },
    isDone: isTested,
  });
  expect(isTested(result)).toBe(true);
  // Learning begins after the eighth slice.
  expect(slicesBeforeLaws).toBeGreaterThan(8);
});
