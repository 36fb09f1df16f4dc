import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { bitFields } from '../../../src/source/api/bit-fields.js';
import { fixture, folderWith, holdfast, written } from '../../support/projects.js';

describe('a library whose faults take no other branch', () => {
  let run;
  beforeAll(async () => {
    const settings = { 'holdfast.toml': '[functions]\nnever_pin = ["dial_stamp"]\n' };
    run = await written(folderWith(settings, fixture('dial')), '--runs', '4000');
  });

  test('its suite notices each of them', async () => {
    const faults = [
      ['    d->tail = before;\n', '', /dial_count/],
      ['gain / 2 + 7', 'gain / 2 + 8', /left|right/],
      ['    *spare = 0;\n', '', /spare/],
      ['"used=%d', '"size=%d', /test_read_file/],
      ['seed & 0xffffffffUL', 'seed', /dial_fold/],
    ];
    const source = readFileSync(join(fixture('dial'), 'dial.c'), 'utf8');
    const faulty = folderWith(
      { 'dial.c': faults.reduce((text, [from, to]) => text.replace(from, to), source) },
      fixture('dial'),
    );
    const { stdout } = await holdfast(['check', faulty, '--suite', join(run.out, 'suite'), '--json']);
    const failed = JSON.parse(stdout)
      .failures.map(({ expression }) => expression)
      .join();
    for (const [, , seen] of faults) expect(failed).toMatch(seen);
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

test('an object made with options is also destroyed unused, where a use would mend its state', async () => {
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
  const { out } = await written(folderWith(pump(0)), '--runs', '500');
  const { stdout } = await holdfast(['check', folderWith(pump(1)), '--suite', join(out, 'suite'), '--json']);
  expect(JSON.parse(stdout).failures).toMatchObject([{ expression: expect.stringContaining('pump_close') }]);
});

test('a field that every word sets is not joined to one, and a wide field has two settings', () => {
  const macros = Object.entries({
    KIND: '(k) ((k) << 8)',
    GAP: '(n)  (n << 2)',
    FAST: '(f) ((f)<<1)',
    AREA: '(a) ((a) << 3)',
    E1: ' AREA(1)',
    IGNORED: '(f) ((g) << 1)',
    A: ' (KIND(1) | GAP(1))',
    B: ' (KIND(2) | FAST(1) | IGNORED(1))',
  }).map(([name, text]) => ({ name, text }));
  const words = { name: 'A', members: [{ name: 'A' }, { name: 'B' }] };
  expect(bitFields([words, { name: 'E1', members: [{ name: 'E1' }] }], macros)).toMatchObject([
    {
      words: ['A'],
      members: [
        { name: 'GAP(1)', value: 4 },
        { name: 'GAP(2)', value: 8 },
        { name: 'FAST(1)', value: 2 },
      ],
    },
  ]);
});

test('no test uses a constructor that sets nothing, a class that is never defined costs only itself, and an interface may answer false', async () => {
  const { text, summary } = await written(
    folderWith({
      'holdfast.toml': '[functions]\nnever_pin = ["Point::Point()"]\n',
      'plane.hpp': `
#include <typeinfo>
struct Point {
    Point() {}
    Point(int across, int up) : x(across), y(up) {}
    int x, y;
};
struct Counter {
    Counter() : seen(0) {}
    int seen, step = 2;
};
struct Row { Row() {} int cells[2]; };
struct Pile { Pile() : size(0) {} int size, items[2]; };
class Pin { public: Point at; int moves() const { return moves_; } private: int moves_ = 0; };
inline bool is_blank(const Row &row) { return row.cells[0] == 5; }
struct Box { Point low, high; int layer; };
struct Walker {
    virtual ~Walker() {}
    virtual bool meet(int place) = 0;
    virtual void answers() {}
};
struct Unbuilt : Walker {
    Unbuilt() {}
    bool meet(int place) override;
};
inline const char *kind() { return typeid(Unbuilt).name(); }
inline bool is_flat(const Box &box) { return box.low.y == box.high.y; }
inline int next(const Counter &counter) { return counter.seen + counter.step; }
inline int walk(Walker &walker) {
    for (int place = 0; place < 3; place++)
        if (!walker.meet(place)) return 40;
    return 3;
}
`,
    }),
    ...['--runs', '1500'],
  );
  expect(text).not.toMatch(/(Point|Row) \w+;|Box \w+\{\};/);
  expect(text).toMatch(/Box \w+\{\w+, \w+\};/);
  for (const made of [/Counter \w+;/, /Pile \w+;/, /Pin \w+\{\};/]) expect(text).toMatch(made);
  expect(text).toMatch(/RecordingWalker \w+\(\d\);\s+CHECK_INT\(walk\(\w+\), 40\);/);
  expect(summary.coverage.branches.covered).toBe(summary.coverage.branches.total);
});

test('a setter of many numbers, behind a const context, is given valid ones and then asked', async () => {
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
  const { out } = await written(folderWith(tint(1)), '--runs', '1000');
  const { stdout } = await holdfast(['check', folderWith(tint(2)), '--suite', join(out, 'suite'), '--json']);
  expect(JSON.parse(stdout).failures).toContainEqual(expect.objectContaining({ expression: 'sum' }));
});

test('the last accepted number, each stored number and each extreme parameter are seen', async () => {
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
  const { out, text } = await written(folderWith(panel(false)), '--runs', '500');
  expect(text).toMatch(/panel_set_margins\(\w+, 1, 2, 3, 4, 5, 6\);/);
  const { stdout } = await holdfast(['check', folderWith(panel(true)), '--suite', join(out, 'suite'), '--json']);
  const failed = JSON.parse(stdout)
    .failures.map(({ expression }) => expression)
    .join();
  for (const seen of [/panel_set_switch\(\w+, 13\)/, /gap/, /panel_mix/]) expect(failed).toMatch(seen);
});
