import { beforeAll, expect, test } from 'vitest';
import { findCounterexample } from '../../../src/findings/reduce.js';
import { openTriageContext } from '../../../src/findings/triage.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { Random } from '../../../src/program/random.js';
import { number, refTo } from '../../../src/program/sequence.js';
import { firstMisuse } from '../../../src/program/validate.js';
import { withRunner } from '../../../src/exec/harness/runner.js';
import { wrongValues } from '../../../src/findings/confirm.js';
import { RelationFuzzer, urgency } from '../../../src/search/oracles/relation-fuzzer.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { irregularity } from '../../../src/search/oracles/irregular.js';
import { preferenceFor } from '../../../src/search/oracles/preference.js';
import { HistoryGenerator } from '../../../src/search/oracles/history.js';
import { Catalogue } from '../../../src/search/catalogue.js';
import { Generator } from '../../../src/search/generator.js';
import { folderWith, progress } from '../../support/projects.js';

const LIBRARY = {
  'cell.h': `#include <stddef.h>
typedef struct cell cell;
cell *cell_new_list(void);
cell *cell_new_table(void);
cell *cell_new_nothing(void);
cell *cell_new_raw(void);
void cell_free(cell *item);
/* Appends a value. */
void cell_append(cell *list, int value);
/* Inserts a value at a position. */
void cell_insert(cell *list, int index, int value);
/* Returns the value at a position. */
int cell_get(const cell *list, int index);
/* Removes the last value. */
void cell_pop(cell *list);
/* Sets the value of a key. */
void cell_bind(cell *table, int key, int value);
/* Adds a nothing, and returns it. */
cell *cell_add_nothing_to_table(cell *table, int key);
/* Makes a list of a table's values. */
cell *cell_table_to_list(const cell *table);
/* Removes a key. */
void cell_remove_key(cell *table, int key);
/* Returns the number of values. */
int cell_size(const cell *item);
void *cell_scratch(size_t size);
const char *cell_word(int number);
int cell_weigh(const char *text);
`,
  'cell.c': `#include <stdlib.h>
#include "cell.h"
struct cell { int size; };
cell *cell_new_list(void) { return calloc(1, sizeof(cell)); }
cell *cell_new_table(void) { return cell_new_list(); }
cell *cell_new_nothing(void) { return cell_new_list(); }
cell *cell_new_raw(void) { return cell_new_list(); }
void cell_free(cell *item) { free(item); }
void cell_append(cell *list, int value) { list->size++; }
void cell_insert(cell *list, int index, int value) { list->size += index >= 0 && index <= list->size && value != 13; }
int cell_get(const cell *list, int index) { return 0; }
void cell_pop(cell *list) { list->size -= list->size > 0; }
void cell_bind(cell *table, int key, int value) { table->size++; }
cell *cell_add_nothing_to_table(cell *table, int key) { return NULL; }
cell *cell_table_to_list(const cell *table) { return cell_new_list(); }
void cell_remove_key(cell *table, int key) {}
int cell_size(const cell *item) { return item->size; }
void *cell_scratch(size_t size) { return malloc(size); }
const char *cell_word(int number) { return number ? "some" : "none"; }
int cell_weigh(const char *text) { return text[0]; }
`,
};

let subject;
beforeAll(async () => {
  subject = await openSubject({ folder: folderWith(LIBRARY), progress });
});

test('only a result that is a string is passed as one', () => {
  const misuse = (op) =>
    firstMisuse(subject.spec, [
      { id: 0, op, args: [number(1)] },
      { id: 1, op: 'cell_weigh', args: [refTo({ step: 0 })] },
    ])?.op;
  expect([misuse('cell_word'), misuse('cell_scratch')]).toEqual([undefined, 'cell_weigh']);
});

test('a relation is tested on the kind of object that its calls name, and after a removal', () => {
  const oracles = new OracleSet(subject.spec, subject.choices);
  const catalogue = new Catalogue(oracles.strict);
  const rule = oracles.rules.find(({ key }) => key === 'success-has-effect(cell_pop, cell_size)');
  const bases = (prefers) => {
    const generator = new Generator(catalogue, new Random(1), { hints: subject.hints, prefers });
    const attacker = new RelationFuzzer(oracles, generator, new Map());
    return Array.from({ length: 300 }, () => attacker.caseFor(rule)?.base.steps ?? []);
  };
  const unfair = (all) => all.filter((steps) => irregularity(oracles.strict, steps)).length;
  const preferred = bases(preferenceFor(catalogue));
  expect(unfair(bases(undefined))).toBeGreaterThan(100);
  expect(unfair(preferred)).toBe(0);
  const churned = preferred.filter((steps) =>
    /(append|insert),cell_pop,cell_pop/.test(steps.map(({ op }) => op).join()),
  );
  expect(churned.length).toBeGreaterThan(60);
});

test('a call that cannot report failure may ignore a position that is not there', async () => {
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

test('what is added to a table is not taken for one', () => {
  const doubt = (step) =>
    irregularity(subject.spec, [
      { id: 0, op: 'cell_new_table', args: [] },
      { id: 1, op: 'cell_add_nothing_to_table', args: [refTo({ step: 0 }), number(1)] },
      { id: 2, op: 'cell_bind', args: [refTo({ step }), number(1), number(2)] },
    ]);
  expect([doubt(0), doubt(1)]).toEqual([undefined, expect.stringContaining('not made as the table')]);
});

test('what a table is converted to is not taken for one', () => {
  const doubt = (op, ...numbers) =>
    irregularity(subject.spec, [
      { id: 0, op: 'cell_new_table', args: [] },
      { id: 1, op: 'cell_table_to_list', args: [refTo({ step: 0 })] },
      { id: 2, op, args: [refTo({ step: 1 }), ...numbers.map(number)] },
    ]);
  expect(doubt('cell_append', 1)).toBeUndefined();
  expect(doubt('cell_bind', 1, 2)).toContain('not made as the table');
});

test('a history often ends on a key that the object was given', () => {
  const oracles = new OracleSet(subject.spec, subject.choices);
  const catalogue = new Catalogue(oracles.strict);
  const generator = new Generator(catalogue, new Random(1), {
    hints: subject.hints,
    prefers: preferenceFor(catalogue),
  });
  const teller = new HistoryGenerator(oracles, generator);
  const reuses = Array.from({ length: 600 }, () => teller.endingIn(oracles.strict.get('cell_remove_key'))).flatMap(
    (steps) => {
      const at = steps.findIndex(({ id }, index) => steps[index - 1]?.id > id);
      const keys = steps.slice(0, at + 1).flatMap(({ args }) => (args[1] ? JSON.stringify(args[1]) : []));
      return keys.length === 2 ? [keys[0] === keys[1]] : [];
    },
  );
  expect(reuses.filter(Boolean).length / reuses.length).toBeGreaterThan(0.3);
});

test('time goes first to a rule that only unfair sequences broke, then to one that seldom applies', () => {
  const of = (tally) => urgency({ support: {} }, { held: 0, broken: 0, excused: 0, ...tally });
  expect(of({ held: 40, excused: 3 })).toBeGreaterThan(of({ held: 40 }));
  expect(of({ held: 40 })).toBeGreaterThan(of({ held: 5000 }));
  for (const hopeless of [{}, { held: 5000, excused: 3 }, { held: 500, excused: 500 }])
    expect(of(hopeless)).toBe(of({ held: 5000 }));
  expect(urgency({ support: { basis: 'stated' } }, undefined)).toBe(of({ held: 40 }));
});

test('the leaks of a witness that failed are not part of the value that it saw', () => {
  const output = `should hold: a == 1\nbut a is 2\n\n${'='.repeat(65)}\n==2==ERROR: LeakSanitizer: detected memory leaks\n`;
  expect(wrongValues(output, '')).toBe('a == 1 should hold, but a is 2');
});
