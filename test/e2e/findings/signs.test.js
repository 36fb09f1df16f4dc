// Pairs of faults that look alike to a sanitizer, of which only one is the library's.
import { beforeAll, expect, test } from 'vitest';
import { folderWith } from '../../support/projects.js';
import { triaged } from '../../support/triaged.js';

const FUNCTIONS = [
  [
    'Makes an empty reel.',
    'reel *reel_new(void)',
    'reel *r = calloc(1, sizeof *r); r->marks = calloc(4, sizeof(int)); return r;',
  ],
  ['Frees a reel.', 'void reel_free(reel *r)', 'free(r->marks); free(r->top); free(r->loops); free(r);'],
  ['Winds it once.', 'void reel_wind(reel *r)', 'r->turns++; if (!r->top) r->top = calloc(1, sizeof(int));'],
  [
    'Gives one mark.',
    'int reel_mark(const reel *r, int slot)',
    'if (slot < 0 || slot > 4) return 0; return r->marks[slot];',
  ],
  ['Gives one mark.', 'int reel_notch(const reel *r, int slot)', 'return r->marks[slot];'],
  ['Gives the pitch. Returns 0 if the reel is empty.', 'int reel_pitch(const reel *r)', 'return 360 / r->turns;'],
  [
    'Adds a loop.',
    'void reel_push(reel *r)',
    'if (!r->loops) r->loops = calloc(64, sizeof(int)); if (r->depth < 64) r->depth++;',
  ],
  ['Takes the last loop.', 'int reel_pop(reel *r)', 'return r->loops[--r->depth];'],
  [
    'Drops the loop at index. Returns 0, or -1 if index is out of range.',
    'int reel_drop(reel *r, int index)',
    'if (index < 0 || index >= r->depth) return -1; r->depth--; return 0;',
  ],
  [
    'Returns the name of a side, or NULL if side is greater than 1.',
    'const char *reel_side(unsigned char side)',
    'return side > 2 ? NULL : side == 2 ? (const char *)0xbebebebebebebebe : "face";',
  ],
  [
    'Gives the name of a speed.',
    'const char *reel_speed_name(reel_speed speed)',
    'static const char *const names[] = {"slow", "fast"}; return names[speed];',
  ],
  ['Gives the last field of a frame.', 'int reel_field(const char *frame)', "return frame[0] == 'h' ? frame[7] : 0;"],
  ['Draws it.', 'void reel_draw(char *out)', 'for (int i = 4999; i >= 0; i--) out[i] = 0;'],
  ['Gives the top layer.', 'int reel_top(const reel *r)', 'return *r->top;'],
  ['Sets the gear.', 'void reel_gear(reel *r, int gear)', 'assert(gear >= 0 && gear < 3); r->gear = gear;'],
  [
    'Writes the whole state.',
    'void reel_dump(const reel *r, int *out)',
    'for (int i = 0; i < 70000; i++) out[i] = r->gear;',
  ],
  [
    'Reads a label.',
    'int reel_label(const char *text, reel_tag *tag)',
    "static const int w[4] = {1, 2, 3, 5}; if (text[0] != 'h' || !text[1]) return 0; tag->width = w[text[1] & 7]; return 1;",
  ],
];

let found;
beforeAll(async () => {
  const folder = folderWith({
    'reel.h': `typedef struct reel reel;\ntypedef enum { REEL_SLOW, REEL_FAST, REEL_RACING } reel_speed;\ntypedef struct { int width; const char *note; } reel_tag;\n${FUNCTIONS.map(([docs, head]) => `/** ${docs} */\n${head};\n`).join('')}`,
    'reel.c': `#include <assert.h>\n#include <stdlib.h>\n#include "reel.h"\nstruct reel { int *marks, *top, *loops, turns, gear, depth; };
${FUNCTIONS.map(([, head, body]) => `${head} {\n  ${body}\n}\n`).join('')}`,
  });
  found = await triaged(folder, { runs: '2500' });
});
const signsOf = (name) => found.findings.find(({ functions }) => functions[0] === name).signs.map((each) => each.name);

test('only the calls that the library had taken on are findings', () => {
  expect(found.findings.map(({ functions }) => functions[0]).sort()).toEqual([
    'reel_label',
    'reel_mark',
    'reel_pitch',
    'reel_side',
    'reel_speed_name',
  ]);
});

test('each gives the reason that tells it from its twin', () => {
  expect(signsOf('reel_mark')).toContain('passed-checks');
  expect(signsOf('reel_pitch')).toContain('documented-empty');
  expect(signsOf('reel_label')).toContain('input-triggered');
  expect(found.findings.find(({ functions }) => functions[0] === 'reel_mark').why).toMatch(
    /4 for slot of reel_mark passes the check/,
  );
});

test('what breaks a rule that Holdfast knows is not even listed', () => {
  expect(
    found.doubtful.map(({ functions }) => functions[0]).filter((name) => !['reel_top', 'reel_field'].includes(name)),
  ).toEqual([]);
});
