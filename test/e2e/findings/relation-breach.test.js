import { expect, test } from 'vitest';
import { findCounterexample } from '../../../src/findings/reduce.js';
import { openTriageContext } from '../../../src/findings/triage.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { number, refTo, text } from '../../../src/program/sequence.js';
import { withRunner } from '../../../src/exec/harness/runner.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { folderWith, progress } from '../../support/projects.js';

const LIBRARY = {
  'note.h': `typedef struct note note;
typedef struct pen pen;
/* Makes an empty note. */
note *note_new(void);
/* Releases the note. */
void note_free(note *note);
/* Makes a pen, or returns NULL if there is no ink. */
pen *pen_new(int ink);
/* Releases the pen. */
void pen_free(pen *pen);
/* Sets the note's size. */
void note_set_size(note *note, int size, pen *pen);
/* Returns the note's size. */
int note_get_size(const note *note);
/* Returns a copy of the note. */
note *note_copy(const note *note);
/* Returns 1 if the two are equal. */
int note_equals(const note *a, const note *b);
/* Returns 1 if there is a file at the path. */
int note_exists(const char *path);
`,
  'note.c': `#include <stdlib.h>
#include <unistd.h>
#include "note.h"
struct note { int size; };
note *note_new(void) { return calloc(1, sizeof(note)); }
void note_free(note *note) { free(note); }
pen *pen_new(int ink) { return ink ? malloc(1) : NULL; }
void pen_free(pen *pen) { free(pen); }
void note_set_size(note *note, int size, pen *pen) { note->size = size == 13 ? 0 : size; (void)pen; }
int note_get_size(const note *note) { return note->size; }
note *note_copy(const note *note) { struct note *copy = note_new(); *copy = *note; return copy; }
int note_equals(const note *a, const note *b) { return a == b; }
int note_exists(const char *path) { return access(path, F_OK) == 0; }
`,
};

test('a relation is not broken by a call that was skipped, nor by an equality that means identity', async () => {
  const { spec, choices, harness } = await openSubject({ folder: folderWith(LIBRARY), progress });
  const oracles = new OracleSet(spec, choices);
  await withRunner(harness, async (runner) => {
    const broken = async (relation, ...calls) => {
      const steps = calls.map(([op, ...args], id) => ({ id, op, args }));
      const rule = oracles.rules.find((each) => each.relation === relation);
      return (
        await findCounterexample(openTriageContext(oracles, runner, 0), rule, {
          steps,
          anchor: steps.length - 1,
          salt: 0,
        })
      )?.check.label;
    };
    const [first, second] = [refTo({ step: 0 }), refTo({ step: 1 })];
    const set = (ink, size) =>
      broken('set-get', ['note_new'], ['pen_new', number(ink)], ['note_set_size', first, number(size), second]);
    expect([await set(1, 13), await set(1, 5), await set(0, 5)]).toEqual(['value', undefined, undefined]);
    expect(
      await broken('copy-equal', ['note_new'], ['note_exists', text('data.bin')], ['note_copy', first]),
    ).toBeUndefined();
  });
});
