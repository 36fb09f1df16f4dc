// What the neighbours of a counterexample say of who is to blame, and of which failures have one cause.
import { beforeAll, expect, test } from 'vitest';
import { withRunner } from '../../../src/exec/harness/runner.js';
import { assess } from '../../../src/findings/assess.js';
import { groupByCause } from '../../../src/findings/group.js';
import { handMadeSign, overwriteSign } from '../../../src/findings/signs/hand-made.js';
import { EFFORT, openTriageContext } from '../../../src/findings/triage.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { number, refTo, text } from '../../../src/program/sequence.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { ViolationLog } from '../../../src/search/oracles/violation-log.js';
import { folderWith, progress } from '../../support/projects.js';

const LIBRARY = {
  'desk.h': `#include <stddef.h>
typedef struct desk desk;
typedef struct slot { int row, column; } slot;
typedef struct word { const char *start; int quoted; } word;
/* Makes a desk. */
desk *desk_new(void);
/* Releases the desk. */
void desk_free(desk *desk);
/* Returns a copy of the desk. */
desk *desk_copy(const desk *desk);
/* Puts a sheet on the desk. */
void desk_file(desk *desk);
/* Destroys a sheet. */
void desk_shred(desk *desk);
/* Returns the number of sheets. */
int desk_size(const desk *desk);
/* Returns the trays. */
int desk_trays(const desk *desk);
${['tilt', 'width', 'depth', 'height']
  .map(
    (name) => `/* Sets the ${name}. */
void desk_set_${name}(desk *desk, int ${name});
/* Returns the ${name}. */
int desk_get_${name}(const desk *desk);`,
  )
  .join('\n')}
/* Writes the price as text. */
void price_format(int price, char mark, char *out, size_t size);
/* Reads a price from text. */
int price_parse(const char *text);
/* Writes the slot as text. */
void slot_format(const slot *slot, char *out, size_t size);
/* Reads a slot from text. Returns 0 on success, or -1 on failure. */
int slot_parse(const char *text, slot *out);
/* Finds the first word. */
void word_first(const char *text, word *out);
`,
  'desk.c': `#include <stdio.h>
#include <stdlib.h>
#include "desk.h"
struct desk { int sheets, trays, tilt, width, depth, height; };
static volatile int work;
desk *desk_new(void) { return calloc(1, sizeof(desk)); }
void desk_free(desk *desk) { free(desk); }
desk *desk_copy(const desk *desk) { struct desk *copy = desk_new(); *copy = *desk; copy->trays = copy->sheets; return copy; }
void desk_file(desk *desk) { desk->sheets++; desk->trays++; }
void desk_shred(desk *desk) { if (desk->sheets) desk->sheets--; }
int desk_size(const desk *desk) { return desk->sheets; }
int desk_trays(const desk *desk) { return desk->trays; }
static __attribute__((noinline)) int checked(int value) { for (int i = 0; i < 3; i++) if (work == value + i) work = 0; return value; }
static __attribute__((noinline)) int fitted(int value) { if (value == 12) { work++; return 11; } return value; }
void desk_set_tilt(desk *desk, int tilt) { desk->tilt = tilt < 0 ? 0 : tilt; }
void desk_set_width(desk *desk, int width) { desk->width = fitted(checked(width)); }
void desk_set_depth(desk *desk, int depth) { desk->depth = fitted(checked(depth)); }
void desk_set_height(desk *desk, int height) { if (height == 9) { work++; height++; } desk->height = checked(height); }
int desk_get_tilt(const desk *desk) { return desk->tilt; }
int desk_get_width(const desk *desk) { return desk->width; }
int desk_get_depth(const desk *desk) { return desk->depth; }
int desk_get_height(const desk *desk) { return desk->height; }
void price_format(int price, char mark, char *out, size_t size) {
  if (mark && price >= 1000) snprintf(out, size, "%d%c%03d", price / 1000, mark, price % 1000);
  else snprintf(out, size, "%d", price);
}
int price_parse(const char *text) { return atoi(text); }
void slot_format(const slot *slot, char *out, size_t size) { snprintf(out, size, "%d:%d", slot->row, slot->column); }
int slot_parse(const char *text, slot *out) {
  return sscanf(text, "%d:%d", &out->row, &out->column) == 2 && out->row != 13 ? 0 : -1;
}
void word_first(const char *text, word *out) { out->start = text; out->quoted = *text == '"'; }
`,
};

const [FIRST, ROOM] = [refTo({ step: 0 }), [{ kind: 'space', size: 64 }, number(64)]];
const stepsOf = (calls) => calls.map(([op, ...args], id) => ({ id, op, args }));
const setting = (name, value) => ['set-get', ['desk_new'], [`desk_set_${name}`, FIRST, number(value)]];
const CASES = {
  tilt: setting('tilt', -5),
  width: setting('width', 12),
  depth: setting('depth', 12),
  height: setting('height', 9),
  price: ['round-trip', ['price_format', number(4321), number(44), ...ROOM]],
  trays: ['copy-equal', ['desk_new'], ['desk_file', FIRST], ['desk_shred', FIRST], ['desk_copy', FIRST]],
  slot: ['own-output', ['slot{}'], ['slot.row,column=', FIRST, number(13), number(1)], ['slot_format', FIRST, ...ROOM]],
};

const defects = {};
let groups;
let overwrites;
let edited;
beforeAll(async () => {
  const { spec, choices, harness } = await openSubject({ folder: folderWith(LIBRARY), progress });
  const oracles = new OracleSet(spec, choices);
  const edit = [['slot{}'], ['slot_parse', text('1:1'), FIRST], ['slot.row,column=', FIRST, number(13), number(1)]];
  edited = [edit, edit.slice(0, 2)].map((calls) =>
    handMadeSign(oracles.traits, ['slot_format', 'slot_parse'], stepsOf([...calls, ['slot_format', FIRST, ...ROOM]])),
  );
  await withRunner(harness, async (runner) => {
    const context = openTriageContext(oracles, runner, EFFORT.usual);
    for (const [name, [relation, ...calls]] of Object.entries(CASES)) {
      const { key } = oracles.rulesAt(calls.at(-1)[0]).find((each) => each.relation === relation);
      const violationLog = new ViolationLog();
      // Each has failed so seldom that its tally alone would make it a finding.
      Object.assign(violationLog.tally(key), { held: 900, broken: 3 });
      const violation = { kind: 'relation', key, steps: stepsOf(calls), anchor: calls.length - 1, salt: 0 };
      defects[name] = await assess(context, violation, { violationLog });
    }
    groups = await groupByCause(context, [defects.width, defects.depth, defects.height]);
    const write = ['word.start=', FIRST, text('b')];
    overwrites = await Promise.all(
      [[['word_first', text('a'), FIRST], write], [write]].map((calls) =>
        overwriteSign(context, stepsOf([['word{}'], ...calls])),
      ),
    );
  });
});

test.each([
  ['tilt', 'it fails whenever tilt of desk_set_tilt is negative, which may be a special case'],
  ['price', 'it holds only where mark of price_format has no effect, which price_parse is not told'],
  ['trays', 'desk_trays may count room that desk_shred has left'],
  ['slot', 'slot_format is given a struct that slot_parse might refuse to make'],
])('the %s is doubted, since %s', (name, doubt) => {
  expect(defects[name].doubt).toBe(doubt);
});

test('a failure with close neighbours that hold is a finding', () => {
  expect([defects.width.doubt, defects.height.doubt]).toEqual([undefined, undefined]);
});

test('failures go together if they share the code that only failing runs reach, and not for other shared code', () => {
  expect(groups.map((group) => group.map(({ functions }) => functions[0]))).toEqual([
    ['desk_set_depth', 'desk_set_width'],
    ['desk_set_height'],
  ]);
});

test('a pointer counts as set by hand only where the library had set it', () => {
  expect(overwrites.map((each) => each?.name)).toEqual(['hand-filled', undefined]);
});

test('what a parser made counts as filled by hand once it is written to', () => {
  expect(edited.map((each) => each?.text)).toEqual(['what slot_parse made is then changed by hand', undefined]);
});
