import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fenced, modelServer } from '../../support/model-server.js';
import { folderWith, holdfast } from '../../support/projects.js';
import { commit, git, METER, meterWith, repositoryWith, WRONG_LEVEL } from '../../support/repositories.js';

async function witness(folder, report, ...args) {
  const out = join(folderWith(), 'out');
  const { exitCode, stdout, stderr } = await holdfast([
    'witness',
    folder,
    '--report',
    report,
    '--runs',
    '800',
    '--out',
    out,
    ...args,
  ]);
  const summary = exitCode < 2 ? JSON.parse(readFileSync(join(out, 'summary.json'), 'utf8')) : undefined;
  const [found] = summary?.findings ?? [];
  return { exitCode, stdout, stderr, summary, found, source: found && readFileSync(join(out, found.witness), 'utf8') };
}

/** No promise that the engine knows is broken by this. */
const MISCOUNT = [
  '    return (int)strlen(label);',
  '    return (int)strlen(label) - (strlen(label) == 9 && label[0] + label[8] == 167);',
];
const MISCOUNT_REPORT = 'Counting the letters of "Ammeter-f" comes out short. It should give nine letters.';
const STEP = ['? 1 : 10', '? 1 : 11'];
const faultyMeter = () => folderWith(meterWith(WRONG_LEVEL, MISCOUNT));

test('a report in plain words leads to a broken promise', async () => {
  const { exitCode, found, source } = await witness(faultyMeter(), 'After I set the level to 7341, it reads as 0.');
  expect([exitCode, found.kind]).toEqual([0, 'relation']);
  expect(source).toMatch(/meter_set_level\(\w+, 7341\)/);
});

test("with a fixed revision, the witness is the reported difference and not another, at the report's own value", async () => {
  const folder = repositoryWith(meterWith(MISCOUNT, STEP));
  const fix = commit(folder, 'Mend', METER);
  git(folder, 'checkout', '--quiet', 'HEAD~1');
  const { exitCode, found, source } = await witness(folder, MISCOUNT_REPORT, '--fixed', fix, '--at', 'meter.c:18');
  expect([exitCode, found.functions]).toEqual([0, ['meter_letters']]);
  expect(source).toMatch(/meter_letters\("A.{7}f"\);\s+if \(result != 9\)/);
});

describe('a report that says what came and what should have', () => {
  const library = () =>
    folderWith({
      'fare.h': `typedef struct fare fare;
fare *fare_new(int zones);
void fare_free(fare *fare);
void fare_add_riders(fare *fare, int riders);
long fare_due(const fare *fare);
long fare_change(int paid, int due);\n`,
      'fare.c': `#include <stdlib.h>
#include "fare.h"
struct fare { long zones, riders; };
fare *fare_new(int zones) { fare *made = calloc(1, sizeof(fare)); made->zones = zones; return made; }
void fare_free(fare *fare) { free(fare); }
void fare_add_riders(fare *fare, int riders) { fare->riders ^= riders; }
long fare_due(const fare *fare) { return (fare->zones % 100) * (fare->riders % 100) * 35 + 20; }
long fare_change(int paid, int due) { return (long)paid - due; }\n`,
    });

  test('is acted out in its order, and its expectation is asserted', async () => {
    const report = 'After fare_new(3) and fare_add_riders(14), fare_due returns 1490. I expected 1470.';
    const { exitCode, source, stdout } = await witness(library(), report);
    expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/fare_due gives 1490[^]*taken at its word/)]);
    expect(source).toMatch(/fare_new\(3\)[^]*fare_add_riders\(\w+, 14\)[^]*fare_due[^]*!= 1470/);
  });

  test('is doubted where its values in another order give what it expects', async () => {
    const { exitCode, stdout } = await witness(library(), 'With 50 and 80, fare_change returns 30. I expected -30.');
    expect([exitCode, stdout]).toEqual([1, expect.stringMatching(/doubtful: with its values passed in another way/)]);
  });
});

test('a fault that the report is not about is no witness, and it says how near it came', async () => {
  const { exitCode, stdout, summary } = await witness(faultyMeter(), 'meter_letters() gives 7341 for "x"');
  expect([exitCode, summary.findings]).toEqual([1, []]);
  expect(summary.nearness.calls.meter_letters).toBeGreaterThan(200);
  expect(stdout).toMatch(/No witness was found[^]*Edges reached: meter_letters \d+ of \d+/);
});

test('a model gets the context and three attempts, and only a failing assertion that quotes the report counts', async () => {
  const program = (line) =>
    fenced(`int main(void) {\n  int letters = meter_letters("Ammeter-f");\n  ${line}\n  return 0;\n}`);
  const answers = [
    program('meter_missing(); assert(letters == 9); /* "should give nine letters" */'),
    program('assert(letters == 5); /* "should give five letters" */'),
    program('assert(letters == 9); /* "should give nine letters" */'),
  ];
  const prompts = [];
  const server = await modelServer(({ prompt }) =>
    prompt.includes('reports a fault') ? answers[prompts.push(prompt) - 1] : 'ok',
  );
  const { exitCode, summary, source } = await witness(faultyMeter(), MISCOUNT_REPORT, ...server.flags);
  expect(exitCode).toBe(0);
  expect(summary.nearness.attempts).toEqual([
    expect.stringMatching(/does not compile/),
    expect.stringMatching(/quotes the report/),
  ]);
  expect(source).toContain('if (letters != 9)');
  expect(prompts[0]).toMatch(
    /came nearest[^]*int main\(void\) \{\n( +meter_letters\(.*\n)+\}\n```[^]*code in question[^]*label\[8\]/,
  );
  expect(prompts[2]).toMatch(/no witness: it has no assertion[^]*no witness: it does not compile/);
});

describe('bad input', () => {
  test.each([
    [' .\n', [], /--report: the report is empty/],
    ['wrong', ['--at', 'meter_lettres'], /--at: the library has no function or file meter_lettres/],
    ['wrong', ['--at', 'meter.c:2'], /--at: this build compiles no code at meter\.c:2/],
    ['wrong', ['--fixed', 'v9'], /--fixed: v9 is not a folder/],
  ])('%j with %s', async (report, args, message) => {
    expect(await witness(folderWith(METER), report, ...args)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(message),
    });
  });
});

describe('with the place of the fault', () => {
  const library = () =>
    folderWith({
      'tag.h': `typedef struct tag tag;
tag *tag_new(void);
void tag_free(tag *tag);
void tag_set_size(tag *tag, int size);
int tag_get_size(const tag *tag);
/* Sets the tag's price. */
void tag_set_price(tag *tag, int price);
/* Returns the tag's price. */
int tag_get_price(const tag *tag);
int tag_fits(const tag *tag, const char *word);\n`,
      'tag.c': `#include <stdlib.h>
#include "tag.h"
struct tag { int size, price; };
tag *tag_new(void) { return calloc(1, sizeof(tag)); }
void tag_free(tag *tag) { free(tag); }
void tag_set_size(tag *tag, int size) { tag->size = size + (size > 0); }
int tag_get_size(const tag *tag) { return tag->size; }
void tag_set_price(tag *tag, int price) { tag->price = price == 1 ? 0 : price; }
int tag_get_price(const tag *tag) { return tag->price; }
int tag_fits(const tag *tag, const char *word) {
    int size = tag->size;
    return word[0] > size;
}\n`,
    });

  test('a doubtful witness that runs it is given only on request, and a sure one that does not, never', async () => {
    const args = ['The size and the price come out wrong.', '--at', 'tag.c:6'];
    const plain = await witness(library(), ...args);
    expect([plain.exitCode, plain.stdout]).toEqual([1, expect.stringMatching(/Also found: .*tag_set_size.*doubtful/)]);
    const { exitCode, found, stdout } = await witness(library(), ...args, '--doubtful');
    expect([exitCode, found.functions]).toEqual([0, ['tag_set_size', 'tag_get_size']]);
    expect(stdout).toContain(`Doubtful: ${found.doubt}`);
  });

  test('a crash on a null counts if the report says so', async () => {
    const { found, source } = await witness(library(), 'It segfaults on a null.', '--at', 'tag_fits');
    expect(found).toMatchObject({ kind: 'crash', functions: ['tag_fits'] });
    expect([found.doubt, source]).toEqual([undefined, expect.stringMatching(/tag_fits\(.*NULL/)]);
    expect(found.confidence).toBeGreaterThan(0.7);
    expect(found.reasons[0]).toEqual({ side: 'for', text: 'the report names a crash at this place' });
    const calm = await witness(library(), 'With a null it does not crash, but is wrong.', '--at', 'tag_fits');
    expect(calm.exitCode).toBe(1);
  });

  test('of several nulls that crash the function, the one that the named line uses is shown', async () => {
    const { source } = await witness(library(), 'A null pointer is dereferenced.', '--at', 'tag.c:12');
    expect(source).toMatch(/tag_fits\(the_tag, NULL\)/);
  });
});
