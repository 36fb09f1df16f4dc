// A history that parts from a reference model is doubted where the model may lack something that the library means.
import { beforeAll, expect, test } from 'vitest';
import { withRunner } from '../../../src/exec/harness/runner.js';
import { assess } from '../../../src/findings/assess.js';
import { EFFORT, openTriageContext } from '../../../src/findings/triage.js';
import { isUnjudgedIn } from '../../../src/findings/unjudged.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { planFor } from '../../../src/pipeline/stages/search.js';
import { exactly } from '../../../src/program/integers.js';
import { Random } from '../../../src/program/random.js';
import { number, refTo } from '../../../src/program/sequence.js';
import { modelWith } from '../../../src/relations/models/model.js';
import { ruleKey } from '../../../src/relations/relation.js';
import { catalogueOf } from '../../../src/search/catalogue.js';
import { Generator } from '../../../src/search/generator.js';
import { withLaws } from '../../../src/search/laws/learn.js';
import { learnModels } from '../../../src/search/laws/models/learn-models.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { ViolationLog } from '../../../src/search/oracles/violation-log.js';
import { folderWith, progress } from '../../support/projects.js';

// The special values are told by their cubes, so that no experiment comes on them.
const LIBRARY = {
  'pile.h': `#include <stdbool.h>
typedef struct pile pile;
pile *pile_new(unsigned budget);
void pile_free(pile *p);
bool pile_push(pile *p, int value);
bool pile_pop(pile *p, int *value);
unsigned pile_size(const pile *p);
bool pile_at(const pile *p, unsigned index, int *value);
unsigned pile_strikes(const pile *p);
bool pile_has(const pile *p, int value);
`,
  'pile.c': `#include <stdlib.h>
#include "pile.h"
struct pile { int items[9000]; unsigned size, strikes, budget; };
static bool is(int value, unsigned cube) { unsigned v = value; return v * v * v == cube; }
pile *pile_new(unsigned budget) { pile *p = malloc(sizeof *p); p->size = p->strikes = 0; p->budget = budget; return p; }
void pile_free(pile *p) { free(p); }
bool pile_push(pile *p, int value) {
  if (p->size == 9000 || is(value, 50811u * 50811 * 50811)) return false;
  if (is(value, 50877u * 50877 * 50877) && p->budget < 65) p->size = 0;
  p->items[p->size++] = value;
  return true;
}
bool pile_pop(pile *p, int *value) {
  if (!p->size) return false;
  *value = p->items[--p->size] + p->strikes;
  if (is(*value, 50733u * 50733 * 50733)) p->strikes++;
  if (is(*value, 50941u * 50941 * 50941)) ++*value;
  return true;
}
unsigned pile_size(const pile *p) { return p->size; }
bool pile_at(const pile *p, unsigned index, int *value) { if (index < p->size) *value = p->items[index]; return index < p->size; }
unsigned pile_strikes(const pile *p) { return p->strikes; }
bool pile_has(const pile *p, int value) {
  for (unsigned i = 0; i < p->size; i++) if (p->items[i] == value) return true;
  return is(value, 50993u * 50993 * 50993);
}
`,
};

const PILE = refTo({ step: 0 });
const push = (value) => ['pile_push', PILE, number(value)];
const POP = ['pile_pop', PILE, { kind: 'cell', initial: number(0) }];
const HISTORIES = {
  'hidden-state': [push(5), push(50733), POP, POP],
  'other-limit': [push(50811)],
  'small-limit': [push(5), push(50877), ['pile_size', PILE]],
  'as made': [['pile_has', PILE, number(50993)]],
  bug: [push(50941), POP],
};

const [defects, unjudged] = [{}, {}];
beforeAll(async () => {
  const subject = await openSubject({ folder: folderWith(LIBRARY), progress });
  const before = new OracleSet(subject.spec, subject.choices);
  await withRunner(subject.harness, async (runner) => {
    const laws = await learnModels({
      oracles: before,
      generator: new Generator(catalogueOf(before.strict), new Random(1), { hints: planFor(subject).hints }),
      favourites: [],
      settled: new Set(),
      trace: async (sequences) => (sequences.length > 0 ? runner.trace(before.strict, sequences) : []),
      isOver: () => false,
    });
    const oracles = new OracleSet(withLaws(subject.spec, laws), subject.choices);
    const [budget] = modelWith(oracles.traits, 'pile_push').starts.find(({ args }) => args[0] > 0 && args[0] < 65).args;
    const violationLog = new ViolationLog();
    for (const { key } of oracles.rules) Object.assign(violationLog.tally(key), { held: 900, broken: 3 });
    for (const [name, calls] of Object.entries(HISTORIES)) {
      const steps = [['pile_new', exactly(budget)], ...calls].map(([op, ...args], id) => ({ id, op, args }));
      const violation = {
        kind: 'relation',
        key: ruleKey('model', [steps.at(-1).op]),
        steps,
        anchor: calls.length,
        salt: 0,
      };
      defects[name] = await assess(openTriageContext(oracles, runner, EFFORT.usual), violation, { violationLog });
    }
    const context = openTriageContext(oracles, runner, EFFORT.usual);
    const stepsOf = (...calls) =>
      [['pile_new', exactly(budget)], ...calls].map(([op, ...args], id) => ({ id, op, args }));
    const flood = stepsOf(push(5), POP).map((step) => (step.id === 1 ? { ...step, repeat: { limit: 5000 } } : step));
    unjudged.small = await isUnjudgedIn(context, defects.bug, stepsOf(push(5), POP));
    unjudged.large = await isUnjudgedIn(context, defects.bug, flood);
    unjudged.elsewhere = await isUnjudgedIn(context, defects.bug, flood.slice(0, -1));
  });
});

test.each([
  ['hidden-state', /^pile_strikes shows a state that the model does not know$/],
  ['as made', /^the arguments of pile_new may give a new object contents of its own$/],
  ['other-limit', /^only the status of pile_push differs/],
  ['small-limit', /^it needs pile_new to get only \d+ for budget$/],
])('%s makes a rare parting doubtful', (name, doubt) => {
  expect(defects[name].doubt).toMatch(doubt);
});

test('a rare wrong value that nothing explains is a finding', () => {
  expect(defects.bug).toMatchObject({ functions: ['pile_pop'], doubt: undefined });
});

test('a call of the faulty function is not to be pinned where the model cannot follow', () => {
  expect(unjudged).toEqual({ small: false, large: true, elsewhere: false });
});
