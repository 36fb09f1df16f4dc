// A collection that can be read only by taking its items out gets its model, whatever the seed.
import { expect, test } from 'vitest';
import { withRunner } from '../../../src/exec/harness/runner.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { planFor } from '../../../src/pipeline/stages/search.js';
import { Random } from '../../../src/program/random.js';
import { catalogueOf } from '../../../src/search/catalogue.js';
import { Generator } from '../../../src/search/generator.js';
import { learnModels } from '../../../src/search/laws/models/learn-models.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { folderWith, progress } from '../../support/projects.js';

// Once something has been taken, every third item that is put in is spoiled.
const LIBRARY = {
  'chute.h': `#include <stdbool.h>
typedef struct chute chute;
chute *chute_new(void);
void chute_free(chute *c);
bool chute_put(chute *c, int item);
bool chute_take(chute *c, int *item);
unsigned chute_size(const chute *c);
`,
  'chute.c': `#include <stdlib.h>
#include "chute.h"
struct chute { unsigned in, out; int items[9000]; };
chute *chute_new(void) { return calloc(1, sizeof(chute)); }
void chute_free(chute *c) { free(c); }
bool chute_put(chute *c, int item) {
  if (c->in == 9000) return false;
  c->items[c->in] = c->out > 1 && c->in % 3 == 0 ? 0 : item;
  c->in++;
  return true;
}
bool chute_take(chute *c, int *item) { if (c->out == c->in) return false; *item = c->items[c->out++]; return true; }
unsigned chute_size(const chute *c) { return c->in - c->out; }
`,
};

test('a fault that needs additions and removals to mix does not hide the model', async () => {
  const subject = await openSubject({ folder: folderWith(LIBRARY), progress });
  const oracles = new OracleSet(subject.spec, subject.choices);
  await withRunner(subject.harness, async (runner) => {
    for (const seed of [1, 2, 3, 4]) {
      const laws = await learnModels({
        oracles,
        generator: new Generator(catalogueOf(oracles.strict), new Random(seed), { hints: planFor(subject).hints }),
        favourites: [],
        settled: new Set(),
        trace: async (sequences) => (sequences.length > 0 ? runner.trace(oracles.strict, sequences) : []),
        isOver: () => false,
      });
      expect(laws.flatMap(({ functions }) => functions)).toContain('chute_take');
    }
  });
});
