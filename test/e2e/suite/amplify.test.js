import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { fixture, folderWith, holdfast, written } from '../../support/projects.js';

const pump = (busy) => ({
  'pump.h': `
typedef struct pump pump;
enum pump_mode { PUMP_PLAIN, PUMP_RAW };
pump *pump_open(enum pump_mode mode);
int pump_run(pump *p);
int pump_close(pump *p);`,
  'pump.c': `
#include "pump.h"
#include <stdlib.h>
struct pump { int busy, rate; };
pump *pump_open(enum pump_mode mode) {
    pump *p = calloc(1, sizeof *p);
    if (mode == PUMP_RAW) {
        p->rate = 2;
        p->busy = ${busy};
    }
    return p;
}
int pump_run(pump *p) {
    p->busy = 0;
    if (p->rate == 2) return 20;
    return 10;
}
int pump_close(pump *p) {
    int status = -p->busy;
    free(p);
    return status;
}`,
});

const tint = (scale) => ({
  'tint.h': `typedef struct studio studio;
typedef struct sheet sheet;
studio *studio_new(void);
void studio_free(studio *studio);
sheet *sheet_new(void);
void sheet_free(sheet *sheet);
void tint_set_mix(const studio *studio, sheet *sheet, double a, double b, double c, double d, double e, double f, double g, double h);
int tint_get_mix(const studio *studio, const sheet *sheet, double *sum);
`,
  'tint.c': `#include <stdlib.h>
#include "tint.h"
struct studio { double most; };
struct sheet { double sum; };
studio *studio_new(void) { studio *made = malloc(sizeof *made); made->most = 1; return made; }
void studio_free(studio *studio) { free(studio); }
sheet *sheet_new(void) { return calloc(1, sizeof(sheet)); }
void sheet_free(sheet *sheet) { free(sheet); }
#define OK(x) ((x >= 0.2) & (x <= studio->most))
void tint_set_mix(const studio *studio, sheet *sheet, double a, double b, double c, double d, double e, double f, double g, double h) {
    if (OK(a) & OK(b) & OK(c) & OK(d) & OK(e) & OK(f) & OK(g) & OK(h)) sheet->sum = (a + h) * ${scale};
}
int tint_get_mix(const studio *studio, const sheet *sheet, double *sum) { *sum = sheet->sum * studio->most; return 0; }
`,
});

const panel = (isFaulty) => ({
  'panel.h': `typedef struct panel panel;
panel *panel_new(void);
void panel_free(panel *p);
int panel_set_switch(panel *p, int which);
void panel_set_margins(panel *p, int left, int top, int right, int bottom, int gap, int inset);
void panel_get_margins(const panel *p, int *left, int *top, int *right, int *bottom, int *gap, int *inset);
unsigned long panel_mix(unsigned long first, unsigned long second);
`,
  'panel.c': `#include <stdlib.h>
#include "panel.h"
struct panel { int on, left, top, right, bottom, gap, inset; };
panel *panel_new(void) { return calloc(1, sizeof(panel)); }
void panel_free(panel *p) { free(p); }
int panel_set_switch(panel *p, int which) {
    if ((unsigned)which > 13) return -1;
    int was = p->on >> which & 1;
    p->on = (p->on | 1 << which) & ${isFaulty ? '0x1fff' : '0x3fff'};
    return was;
}
void panel_set_margins(panel *p, int left, int top, int right, int bottom, int gap, int inset) {
    p->left = left, p->top = top, p->right = right, p->bottom = bottom;
    p->gap = ${isFaulty ? 'inset' : 'gap'}, p->inset = inset;
}
void panel_get_margins(const panel *p, int *left, int *top, int *right, int *bottom, int *gap, int *inset) {
    *left = p->left, *top = p->top, *right = p->right, *bottom = p->bottom, *gap = p->gap, *inset = p->inset;
}
unsigned long panel_mix(unsigned long first, unsigned long second) {
    return (first & 0xffffffff) + (second ${isFaulty ? '' : '& 0xffffffff'});
}
`,
});

const DIAL_FAULTS = [
  ['    d->tail = before;\n', '', /dial_count/],
  ['gain / 2 + 7', 'gain / 2 + 8', /left|right/],
  ['    *spare = 0;\n', '', /spare/],
  ['"used=%d', '"size=%d', /test_read_file/],
  ['seed & 0xffffffffUL', 'seed', /dial_fold/],
];

/** The failures of a run's suite against a library with faults. */
async function failuresOf({ out }, faulty) {
  const { stdout } = await holdfast(['check', faulty, '--suite', join(out, 'suite'), '--json']);
  return JSON.parse(stdout).failures;
}

describe('a library with options, setters and range checks', () => {
  let run;
  let failures;
  beforeAll(async () => {
    run = await written(folderWith({ ...pump(0), ...tint(1), ...panel(false) }), '--runs', '1500');
    failures = await failuresOf(run, folderWith({ ...pump(1), ...tint(2), ...panel(true) }));
  });
  /** The expressions that fail among the tests of one source file. */
  const failedIn = (topic) =>
    failures.filter(({ file }) => file === `test_${topic}.c`).map(({ expression }) => expression);

  test('an object made with options is also destroyed unused, where a use would mend its state', () => {
    expect(failedIn('pump')).toEqual([expect.stringContaining('pump_close')]);
  });

  test('a setter of many numbers, behind a const context, is given valid ones and then asked', () => {
    expect(failedIn('tint')).toContain('sum');
  });

  test('the last accepted number, each stored number and each extreme parameter are seen', () => {
    expect(run.text).toMatch(/panel_set_margins\(\w+, 1, 2, 3, 4, 5, 6\);/);
    for (const seen of [/panel_set_switch\(\w+, 13\)/, /gap/, /panel_mix/])
      expect(failedIn('panel').join()).toMatch(seen);
  });
});

describe('a library whose faults take no other branch', () => {
  let run;
  beforeAll(async () => {
    const settings = { 'holdfast.toml': '[functions]\nnever_pin = ["dial_stamp"]\n' };
    run = await written(folderWith(settings, fixture('dial')), '--runs', '4000');
  });

  test('its suite notices each of them', async () => {
    const source = readFileSync(join(fixture('dial'), 'dial.c'), 'utf8');
    const faulty = DIAL_FAULTS.reduce((text, [from, to]) => text.replace(from, to), source);
    const failures = await failuresOf(run, folderWith({ 'dial.c': faulty }, fixture('dial')));
    for (const [, , seen] of DIAL_FAULTS) expect(failures.map(({ expression }) => expression).join()).toMatch(seen);
  });

  test('a file is not pinned where its writer is not to be', () => {
    expect(run.text).not.toContain('stamped');
  });

  test('one count serves two buffers, up to their size', () => {
    expect(run.text).toMatch(/dial_flip\(in, out, [^;]*(;\s+CHECK_INT\(result)?, 9\);/);
    expect(readFileSync(join(run.out, 'contracts.toml'), 'utf8')).not.toMatch(/len <= 2048.*crashed/);
  });

  test('code is reached by a call whose text can be seen, and not only by one that prints it', () => {
    for (const mood of ['busy', 'idle']) expect(run.text).toContain(`CHECK_STR(buffer, "${mood}");`);
  });

  test('a word is joined from a name and a bit field', () => {
    expect(run.text).toContain('CHECK_INT(dial_stride(DIAL_LAYOUT_NETWORK | DIAL_PAD(2)), 77);');
  });

  test("freeing the caller's memory, and closing what was never opened, are no findings", () => {
    expect(run.summary.findings).toEqual([]);
    expect(run.summary.unreached).toContainEqual({
      name: 'dial_free_block',
      reason: expect.stringMatching(/did not allocate/),
    });
  });
});
