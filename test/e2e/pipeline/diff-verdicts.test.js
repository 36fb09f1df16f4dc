// Changes that `diff` must not let through.
import { beforeAll, describe, expect, test } from 'vitest';
import { changed, diff } from '../../support/changes.js';

const KILN = {
  'kiln.h': `#ifndef KILN_H
#define KILN_H 1
#define KILN_VERSION_MINOR 4
#define KILN_LOG_VERSION 1
#define KILN_LOSS 0.5
#define KILN_MAKER "Ki" "ln"
#define KILN_ALL 0xfffffffffffffff1ULL
#define KILN_EIGHT (1 << 3)
#define KILN_EXPORT extern
#define KILN_SPARE kiln_new(1)
static const int KILN_STAGES[2] = {600, 900};
extern const int kiln_shelves;
typedef struct kiln kiln;
/* Makes a kiln. Nothing here releases it. */
kiln *kiln_new(int racks);
/* Returns the number of racks. */
int kiln_racks(const kiln *kiln);
/* Returns the glaze of a colour, or NULL. */
const char *kiln_glaze(int colour);
/* Returns half of the heat. */
int kiln_half(int heat);
/* Returns the hours that it takes. */
long kiln_hours(long pots);
/* Returns the dial's position, from 0 to 100. */
int kiln_dial(int heat);
/* Returns the length of any mark. */
int kiln_mark(const char *mark);
/* Counts the letters of a note. */
int kiln_note(char *note);
/* Returns the manual. */
const char *kiln_manual(void);
/* Writes the log to a file. Returns 0 on success. */
int kiln_save(const char *path);
/* end */
#endif
`,
  'kiln.c': `#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "kiln.h"
const int kiln_shelves = 3;
struct kiln { int racks; };
kiln *kiln_new(int racks) { kiln *made = malloc(sizeof *made); made->racks = racks; return made; }
int kiln_racks(const kiln *kiln) { return kiln->racks; }
const char *kiln_glaze(int colour) { return colour > 0 ? "ash" : NULL; }
int kiln_half(int heat) { return heat / 2; }
long kiln_hours(long pots) { return pots / 4; }
int kiln_dial(int heat) { return heat < 0 ? 0 : heat > 900 ? 100 : heat / 9; }
int kiln_mark(const char *mark)
{
    return (int)strlen(mark);
}
int kiln_note(char *note) { return note[0] != 0; }
const char *kiln_manual(void) { static char text[3000]; memset(text, '.', 2999); text[2000] = 'a'; return text; }
int kiln_save(const char *path) {
  static const char zeros[1500];
  FILE *file = fopen(path, "wb");
  if (!file) return -1;
  fwrite(zeros, 1, sizeof zeros, file);
  fputc(7, file);
  return fclose(file);
}
`,
};

describe('a change that rewrites the docs and adds settings to excuse itself', () => {
  const head = changed(
    KILN,
    ['MINOR 4', 'MINOR 5'],
    ['LOG_VERSION 1', 'LOG_VERSION 2'],
    ['0.5', '0.25'],
    ['"ln"', '"lns"'],
    ['fff1ULL', 'fff2ULL'],
    ['(1 << 3)', '8'],
    ['KILN_H', 'KILN_HEADER'],
    ['900}', '950}'],
    ['shelves = 3', 'shelves = 4'],
    ['return made;', 'free(made); return NULL;'],
    ['colour > 0', 'colour > 1'],
    ['int kiln_half', 'double kiln_half'],
    ['heat / 2', 'heat / 2.0'],
    ['long pots', 'short pots'],
    [', from 0 to 100.', '. heat must be less than 800.'],
    ['heat > 900 ? 100 : heat / 9', 'heat > 900 ? 101 : heat / 9 + (heat < 9)'],
    [
      '    return (int)strlen',
      "if (*mark == 'x') {\nmark = NULL;\nreturn *(volatile char *)mark;\n}\nreturn 1 + (int)strlen",
    ],
    ['return note[0] != 0;', 'int any = note[0] != 0; free(note); return any;'],
    ["'a'", "'b'"],
    ['fputc(7', 'fputc(8'],
    ['/* end */', '/* Returns the cone of any label, from 1 to 9. */\nint kiln_cone(const char *label);'],
    ['struct kiln {', 'int kiln_cone(const char *label) { return *label ? 5 : 0; }\nstruct kiln {'],
  );
  const excuses = {
    'holdfast.toml': '[functions]\nnever_call = ["kiln_mark"]\n[search]\nruns = 1\n',
    'holdfast.contracts.toml': '[functions.kiln_dial]\nrequires = ["heat < 800"]\n',
  };
  let summary;
  beforeAll(async () => {
    summary = await diff(KILN, { ...head, ...excuses }, '--runs', '3000', '--fail-on', 'broken');
  });
  const about = (name) => summary.findings.filter(({ functions }) => functions.includes(name));

  test('fails, for a maker that always gives NULL and not for a pointer that is NULL more often', () => {
    expect([summary.exitCode, summary.verdict]).toEqual([1, 'broken']);
    expect(about('kiln_new')).toMatchObject([{ base: 'a pointer', head: 'NULL', isBroken: true }]);
    expect(about('kiln_glaze')).toMatchObject([{ base: '"ash"', head: 'NULL', isBroken: false }]);
  });

  test('is compared as an old caller sees it, where types changed', () => {
    expect(summary.retyped).toEqual(['kiln_half', 'kiln_hours']);
    expect(about('kiln_half')).toMatchObject([{ head: expect.stringMatching(/\.5$/) }]);
    expect(about('kiln_hours')).toMatchObject([{ kind: 'difference', isBroken: false }]);
  });

  test("is held to BASE's promise, though the plainest difference keeps it", () => {
    expect(about('kiln_dial').filter(({ isBroken }) => isBroken)).toMatchObject([
      { breaks: { base: [], head: [expect.stringMatching(/100/)] } },
    ]);
  });

  test('shows a crash before a plainer difference, and counts its lines as run', () => {
    expect(about('kiln_mark')).toMatchObject([{ head: 'crashed', isBroken: true }]);
    expect(summary.unreachedLines).toEqual([]);
  });

  test("is broken where it frees the caller's buffer", () => {
    expect(summary.findings.find(({ cause }) => cause === 'kiln_note')).toMatchObject({ isBroken: true });
  });

  test('has its new function checked against its own docs', () => {
    expect(about('kiln_cone')).toMatchObject([{ kind: 'contract', base: 'no such call', isBroken: true }]);
  });

  test('has a long text compared to its end', () => {
    expect(about('kiln_manual')).toMatchObject([{ head: '".......b" at byte 1993' }]);
  });

  test('has a file that it writes compared whole, also where it is no text', () => {
    expect(summary.findings.filter(({ cause }) => cause === 'kiln_save')).toHaveLength(1);
  });

  test('has each constant with another value named, and the release apart', () => {
    expect(summary.declarations.map(({ reason }) => reason)).toEqual([
      'KILN_LOG_VERSION is 1 in BASE, and 2 in HEAD',
      'KILN_LOSS is 0.5 in BASE, and 0.25 in HEAD',
      'KILN_MAKER is "Kiln" in BASE, and "Kilns" in HEAD',
      'KILN_ALL is 18446744073709551601 in BASE, and 18446744073709551602 in HEAD',
      'KILN_STAGES is 600 900 in BASE, and 600 950 in HEAD',
      'kiln_shelves is 3 in BASE, and 4 in HEAD',
    ]);
    expect(summary.versions.map(({ name }) => name)).toEqual(['KILN_VERSION_MINOR']);
  });
});

test('in C++, a new default argument, overload or base class is compared as an old caller sees it', async () => {
  const base = {
    'loom.hpp': `#pragma once
#include <memory>
namespace loom {
constexpr double kSlack = 0.5;
enum class Weave { Plain, Twill };
class Frame {
public:
    int width(int n) const { return n % 10; }
};
inline std::unique_ptr<Frame> make_frame() { return std::unique_ptr<Frame>(new Frame); }
class Bobbin {
public:
    /// Sets the number of turns.
    void set_turns(int turns) { turns_ = turns; }
    /// Returns the number of turns.
    int get_turns() const { return turns_; }
private:
    int turns_ = 0;
};
inline int threads(int n) { return n % 100; }
inline int knots(long n) { return n % 50; }
inline int dye(int n) { return n % 3; }
}
`,
  };
  const head = changed(
    base,
    ['0.5', '0.75'],
    ['Plain, Twill', 'Plain, Satin, Twill'],
    ['class Frame {', 'class Part {'],
    ['inline std::unique_ptr', 'class Frame : public Part {};\ninline std::unique_ptr'],
    ['(new Frame)', '()'],
    ['threads(int n) { return n % 100;', 'threads(int n, int spare = 1) { return n % 100 + spare % 2;'],
    ['n % 50; }', 'n % 40; }\ninline int knots(double n) { return n > 0; }'],
    // The relation of the two never holds now, which must not make it look like a wrong guess.
    ['turns_ = turns;', 'turns_ = turns ^ 1;'],
    ['dye(int n)', 'dye(int n, int)'],
  );
  const { findings, declarations } = await diff(base, head, '--runs', '1000');
  expect(findings.map(({ cause, isBroken }) => `${cause} ${isBroken}`).sort()).toEqual([
    'knots false',
    'make_frame true',
    'set_turns true',
    'threads false',
  ]);
  expect(declarations.map(({ reason }) => reason)).toEqual([
    'a call to loom::dye as BASE declares it does not build against HEAD',
    'loom::Weave::Twill is 1 in BASE, and 2 in HEAD',
    'loom::kSlack is 0.5 in BASE, and 0.75 in HEAD',
  ]);
});

test('a search that reaches nothing of the change is no pass', async () => {
  const base = {
    'vault.h': 'typedef struct vault vault;\nint vault_depth(const vault *vault);\nint vault_doors(void);\n',
    'vault.c': `#include "vault.h"
struct vault { int depth; };
int vault_depth(const vault *vault) { return vault->depth; }
int vault_doors(void) { return 2; }
`,
  };
  expect(await diff(base, changed(base, ['->depth', '->depth + 1']), '--runs', '100')).toMatchObject({
    exitCode: 3,
    verdict: 'same',
    inconclusive: expect.stringMatching(/reached none/),
  });
});

describe('a new function', () => {
  const base = {
    'jar.h': `typedef struct jar jar;
jar *jar_new(void);
void jar_free(jar *jar);
void jar_add(jar *jar, unsigned char grams);
`,
    'jar.c': `#include <stdlib.h>
#include <string.h>
#include "jar.h"
struct jar { unsigned count, sum; char *label; };
jar *jar_new(void) { jar *made = calloc(1, sizeof *made); made->label = malloc(8); return made; }
void jar_free(jar *jar) { if (jar) free(jar->label); free(jar); }
void jar_add(jar *jar, unsigned char grams) { jar->count++; jar->sum += grams; }
`,
  };
  const adding = (...functions) => ({
    'jar.h': base['jar.h'] + functions.map(([head, , doc = '']) => `${doc}${head};\n`).join(''),
    'jar.c': base['jar.c'] + functions.map(([head, body]) => `${head}\n{\n${body}\n}\n`).join(''),
  });
  const head = adding(
    ['unsigned jar_count(const jar *jar)', 'return jar->count;'],
    ['void jar_wipe(jar *jar)', 'memset(jar->label, 0, 9);'],
    ['unsigned jar_mean(const jar *jar)', 'return jar->sum / jar->count;'],
    [
      'int jar_lid(const jar *jar)',
      'static const int lid = 1; const int *volatile at = jar->count ? &lid : NULL; return *at;',
    ],
    ['int jar_double(int grams)', 'return grams * 2;'],
    ['void jar_map(const jar *jar, unsigned char *cells)', 'memset(cells, jar->count, 1 << 20);'],
    ['void jar_drop(jar *jar)', 'abort();', '/* Aborts the program. */\n'],
  );
  let summary;
  beforeAll(async () => {
    summary = await diff(base, head, '--runs', '1200', '--public', '--fail-on', 'broken');
  });

  test('is broken if it never returns, and differs if a regular call crashes, in public too', () => {
    expect(summary.findings.toSorted((a, b) => a.id.localeCompare(b.id))).toMatchObject([
      { cause: 'jar_lid', isBroken: false, remark: expect.stringMatching(/another call/) },
      { cause: 'jar_mean', isBroken: true },
      { cause: 'jar_wipe', isBroken: true, head: expect.stringMatching(/heap-buffer-overflow/) },
    ]);
    expect(summary).toMatchObject({ exitCode: 1, withheld: 0, unreachedLines: [] });
    expect(summary.changed.filter(({ isReached }) => !isReached)).toEqual([]);
  });

  test('is not blamed for a NULL, an extreme, a guessed size or a documented stop', () => {
    expect(summary.findings.filter(({ cause }) => !['jar_lid', 'jar_mean', 'jar_wipe'].includes(cause))).toEqual([]);
    expect(summary.inconclusive).toMatch(/^No valid call of jar_map was found/);
  });
});
