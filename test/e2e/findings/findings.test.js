import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, describe, expect, test } from 'vitest';
import { openProject } from '../../../src/pipeline/stages/build.js';
import { runConfined } from '../../../src/system/sandbox.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { irregularity } from '../../../src/search/oracles/irregular.js';
import { contentsOf, edit, folderWith, holdfast, progress } from '../../support/projects.js';

const HEADER = `#include <stddef.h>
typedef struct dial dial;
/* Makes a dial that stands at zero. */
dial *dial_new(void);
/* Releases the dial. */
void dial_free(dial *dial);
/* Sets the dial's level. */
void dial_set_level(dial *dial, int level);
/* Returns the dial's level. */
int dial_get_level(const dial *dial);
/* Sets the volume, clamped to between 0 and 11. */
void dial_set_volume(dial *dial, int volume);
/* Returns the dial's volume. */
int dial_get_volume(const dial *dial);

void dial_set_tone(dial *dial, int tone);

int dial_get_tone(const dial *dial);
/* Returns the number of notches, or -1 if steps is negative. */
int dial_notches(int steps);
`;
const BAD_LEVEL = 'level == 16 ? 17 : level';
const SOURCE = `#include <stdlib.h>
#include "dial.h"
struct dial { int level, volume, tone; };
dial *dial_new(void) { return calloc(1, sizeof(dial)); }
void dial_free(dial *dial) { free(dial); }
void dial_set_level(dial *dial, int level) { dial->level = ${BAD_LEVEL}; }
int dial_get_level(const dial *dial) { return dial->level; }
void dial_set_volume(dial *dial, int volume) { dial->volume = volume < 0 ? 0 : volume > 11 ? 11 : volume; }
int dial_get_volume(const dial *dial) { return dial->volume; }
void dial_set_tone(dial *dial, int tone) { dial->tone = tone == 8 ? 0 : tone; }
int dial_get_tone(const dial *dial) { return dial->tone; }
int dial_notches(int steps) { return steps < -1 ? -1 : steps / 2; }
`;

const dial = (files = {}) =>
  join(
    folderWith(
      Object.fromEntries(
        Object.entries({ 'dial.h': HEADER, 'dial.c': SOURCE, ...files }).map(([name, text]) => [`dial/${name}`, text]),
      ),
    ),
    'dial',
  );
const command = (folder, ...args) => holdfast(args, { cwd: folder });
const outFile = (folder, name) => join(folder, 'holdfast-out', name);
async function run(folder, ...args) {
  const { exitCode, stdout, stderr } = await command(folder, 'run', '--runs', '12000', '--json', ...args);
  if (exitCode > 1) throw new Error(stderr);
  const tests = Object.entries(contentsOf(outFile(folder, 'suite'))).filter(([name]) => /^test_.*\.c$/.test(name));
  return { ...JSON.parse(stdout), folder, exitCode, text: tests.map(([, text]) => text).join('\n') };
}
const about = (list) => list.map(({ kind, functions }) => `${kind} ${functions.join(' ')}`).sort();
const fix = (folder) => {
  edit(join(folder, 'dial.c'), BAD_LEVEL, 'level');
  edit(join(folder, 'dial.c'), 'steps < -1', 'steps < 0');
};

/** Builds a witness against a library with nothing else, and runs it. */
async function statusOf(witness, library, ...flags) {
  const { machine } = await openProject({ folder: library, progress });
  const work = folderWith({ 'witness.c': readFileSync(witness) }, library);
  const confined = (...words) => runConfined(machine.sandbox, { command: words, cwd: work, write: [work] });
  const built = await confined(
    machine.toolchain.clang,
    '-Wall',
    '-Werror',
    '-DNDEBUG',
    ...flags,
    'witness.c',
    'dial.c',
    '-o',
    'witness',
  );
  expect(built.output).toBe('');
  return (await confined('./witness')).exitCode;
}

describe('a library with two wrong results', () => {
  let first;
  let level;
  beforeAll(async () => {
    first = await run(dial());
    level = first.findings.find(({ kind }) => kind === 'relation');
  });
  const copyOfRun = () => join(folderWith({}, join(first.folder, '..')), 'dial');

  test('gives a finding for each, and exit code 1', () => {
    expect(about(first.findings)).toEqual(['contract dial_notches', 'relation dial_set_level dial_get_level']);
    expect(first.exitCode).toBe(1);
  });

  test('a documented clamp is no finding, and an undocumented relation is only doubtful', () => {
    expect(about(first.doubtful)).toEqual(['relation dial_set_tone dial_get_tone']);
    expect(first.doubtful[0].remark).toBe('the docs never mention it');
  });

  test('each witness stands alone, fails here, and passes once the fault is fixed', async () => {
    const fixed = dial();
    fix(fixed);
    for (const { witness } of first.findings) {
      expect(await statusOf(outFile(first.folder, witness), first.folder)).toBe(1);
      expect(await statusOf(outFile(first.folder, witness), fixed, '-fsanitize=address')).toBe(0);
    }
  });

  test('the text fits a screen, and says what, why, what happened and how to see it', () => {
    const text = readFileSync(outFile(first.folder, first.findings[0].witness.replace(/c$/, 'txt')), 'utf8');
    expect(text.split('\n').length).toBeLessThanOrEqual(24);
    expect(text).toContain('Machine-generated');
    expect(text).toMatch(
      /Why +The docs say "Returns the number of notches, or -1 if steps is negative\."\s+\(dial\.h:19\)/,
    );
    expect(text).toMatch(/Happened +actual == -1 should hold, but actual is 0/);
    expect(text).toMatch(/cc .*holdfast-out\/findings\/dial-notches-\w+\.c dial\.c/);
  });

  test('the suite pins neither wrong value, and passes', async () => {
    expect(first.text).not.toMatch(/dial_notches\(-1\)|dial_set_level\(dial, 16\)/);
    expect((await command(first.folder, 'check')).exitCode).toBe(0);
  });

  test('ids survive a new seed and moved lines', async () => {
    const moved = await run(dial({ 'dial.h': `\n\n\n${HEADER}`, 'dial.c': `\n\n${SOURCE}` }), '--seed', '7');
    expect(moved.findings.map(({ id }) => id)).toEqual(first.findings.map(({ id }) => id));
  });

  test("the knowledge base gives grounds and evidence, and can serve as the user's own file", async () => {
    const text = readFileSync(outFile(first.folder, 'contracts.toml'), 'utf8');
    expect(text).toContain(
      '{ that = "steps < 0 ==> result == -1", ground = "documented", evidence = "\\"Returns the number',
    );
    expect(text).toMatch(/kind = "set-get"\nfunctions = \["dial_set_volume", "dial_get_volume"\]/);
    expect((await command(dial({ 'holdfast.contracts.toml': text }), 'contracts', '--runs', '10')).exitCode).toBe(0);
  });

  test('--wrong retires the rule, and keeps what the user had written', async () => {
    const folder = copyOfRun();
    writeFileSync(join(folder, 'holdfast.contracts.toml'), '# Mine.\r\nformat = 1');
    const why = 'Level 16 is "reserved".\n[x]';
    for (const { id } of first.findings)
      expect((await command(folder, 'triage', id, '--wrong', '--why', why)).exitCode).toBe(0);
    expect(readFileSync(join(folder, 'holdfast.contracts.toml'), 'utf8')).toMatch(/^# Mine\.\r\nformat = 1\r\n/);
    expect(JSON.parse((await command(folder, 'report', '--json')).stdout).findings).toEqual([]);
    const again = await run(folder);
    expect([again.exitCode, again.findings, again.known]).toEqual([0, [], []]);
    expect(readFileSync(outFile(folder, 'contracts.toml'), 'utf8')).not.toContain('"dial_set_level", "dial_get_level"');
    expect(existsSync(outFile(folder, level.witness))).toBe(false);
  });

  test('--known makes an expected failure, then a regression test, and a relapse is reported', async () => {
    const folder = copyOfRun();
    for (const { id } of first.findings) await command(folder, 'triage', id, '--known', '--why', 'Next release.');
    expect(await command(folder, 'check')).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining(`${level.id} still fails, as expected`),
    });
    writeFileSync(outFile(folder, 'suite/known/NOTES.md'), 'Mine.');
    const still = await run(folder, '--runs', '3000');
    expect([still.exitCode, still.known.length]).toEqual([0, 2]);
    expect(existsSync(outFile(folder, `suite/known/${level.id}.c`))).toBe(true);

    fix(folder);
    const mended = await run(folder, '--runs', '1000');
    expect([mended.exitCode, mended.known]).toEqual([0, []]);
    expect(mended.text).toContain(`a witness for finding ${level.id}`);
    expect(contentsOf(outFile(folder, 'suite/known'))).toEqual({ 'NOTES.md': 'Mine.' });

    writeFileSync(join(folder, 'dial.c'), SOURCE);
    expect((await command(folder, 'check')).stdout).toMatch(/FAIL .*test_fixed_dial_set_level/);
    expect(about((await run(folder)).findings)).toEqual(about(first.findings));
  });

  test('a known finding hides no new fault of its function, and is not fixed by a call that now fails', async () => {
    const folder = copyOfRun();
    for (const { id } of first.findings) await command(folder, 'triage', id, '--known', '--why', 'Next release.');
    appendFileSync(
      join(folder, 'holdfast.contracts.toml'),
      '[functions.dial_notches]\nensures = ["dial_notches(steps) < 50"]\n',
    );
    const { findings, known } = await run(folder, '--runs', '3000');
    expect([findings.map(({ id }) => id.slice(0, -7)), known.length]).toEqual([['dial-notches'], 2]);
    edit(join(folder, 'dial.c'), 'calloc(1, sizeof(dial))', 'NULL');
    expect((await command(folder, 'check')).stdout).toContain(`${level.id} can no longer be tested`);
  });

  test('a damaged record of the run is named', async () => {
    const folder = copyOfRun();
    edit(outFile(folder, 'findings.json'), '"findings":[', '"findings":[{},');
    expect(await command(folder, 'report')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('findings.json is damaged'),
    });
  });

  test.each([
    [['triage', 'nothing-123456', '--known', '--why', 'x'], /has no finding nothing-123456\nIt has: dial-/],
    [['triage', 'x', '--why', 'x'], /--known, --wrong or --fixed/],
    [['triage', 'x', '--known', '--wrong', '--why', 'x'], /--known, --wrong or --fixed/],
    [['triage', 'x', '--known', '--why', ' '], /--why is empty/],
    [['report', '--out', 'elsewhere'], /no finished run in .*elsewhere/],
  ])('%j is refused', async (args, complaint) => {
    expect(await command(first.folder, ...args)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(complaint),
    });
  });

  test('an edited knowledge base is set aside, and git sees no finding', async () => {
    const folder = copyOfRun();
    edit(outFile(folder, 'contracts.toml'), 'format = 1', 'format = 1\n# My remark.');
    await run(folder, '--runs', '500');
    expect(
      Object.entries(contentsOf(outFile(folder, '.'))).find(([, text]) => text.includes('# My remark.'))?.[0],
    ).toMatch(/^contracts\.edited-/);
    await execa('git', ['init', '-q'], { cwd: folder });
    expect((await execa('git', ['status', '--porcelain', '-uall'], { cwd: folder })).stdout).not.toMatch(
      /findings|report\.html|run\.json/,
    );
  });
});

describe('the same library, mended', () => {
  const mended = (files) => {
    const folder = dial(files);
    fix(folder);
    return folder;
  };

  test('has no finding, and its suite gives each ground, also when it fails', async () => {
    const { exitCode, grounds, text, folder } = await run(mended());
    expect(exitCode).toBe(0);
    expect(Object.keys(grounds).filter((ground) => grounds[ground] > 0)).toEqual([
      'documented',
      'relation',
      'mined',
      'observed',
    ]);
    expect(text).toMatch(/\/\* relation: dial_get_level gives what dial_set_level was given \*\/\n +CHECK_INT/);
    edit(join(folder, 'dial.c'), '? -1 :', '? -2 :');
    expect((await command(folder, 'check')).stdout).toMatch(
      /actual: +-2\n +ground: +documented: "Returns the number of notches/,
    );
  });

  test('--promises-only leaves out what was mined or observed, so an unpromised change passes', async () => {
    const { grounds, folder } = await run(mended(), '--promises-only', '--runs', '6000');
    expect(Object.keys(grounds).filter((ground) => grounds[ground] > 0)).toEqual(['documented', 'relation']);
    edit(join(folder, 'dial.c'), 'steps / 2', 'steps / 3 + 1');
    expect((await command(folder, 'check')).exitCode).toBe(0);
  });

  test("the user's own contracts raise findings, and what they drop does not", async () => {
    const contracts = `[functions.dial_set_volume]
ensures = ["dial_get_volume(dial) <= 10", "dial_get_level(dial) == old(dial_get_level(dial))"]
[functions.dial_notches]
drop = ["steps<0 ==> result==-1"]
[[relations]]
kind = "set-get"
functions = ["dial_set_tone", "dial_get_tone"]
[[relations]]
kind = "set-get"
functions = ["dial_set_level", "dial_get_level"]
holds = false
`;
    const { findings, text, folder } = await run(dial({ 'holdfast.contracts.toml': contracts }));
    expect(about(findings)).toEqual(['contract dial_set_volume', 'relation dial_set_tone dial_get_tone']);
    expect(text).toContain('/* declared: holdfast.contracts.toml:2 */');
    expect(readFileSync(join(folder, 'holdfast.contracts.toml'), 'utf8')).toBe(contracts);
  });
});

test.each([
  ['[functions.dial_notches]\nensures = [\n  "result >= -1",\n  "result >",\n]', /toml:4: the condition ends too soon/],
  [
    '[functions.dial_notches]\n\nensures = ["dial_get_level(steps) > 0"]',
    /toml:3: dial_get_level needs const dial \* for dial/,
  ],
  ['[functions.dial_set_level]\nensures = ["result == 0"]', /toml:2: `result` has no value/],
  ['[functions.dial_set_level]\nensures = ["dial_new() != NULL"]', /toml:2: a contract can call only/],
  [
    '[functions.dial_set_level]\nensures = ["dial->level == level"]',
    /toml:2: `level` is no field that the headers show/,
  ],
  ['[functions.dial_set_level]\nnullable = ["level"]', /toml:2: dial_set_level has no pointer parameter level/],
  ['\n[[relations]]\nkind = "magic"\nfunctions = ["dial_new"]', /toml:3: there is no relation "magic"/],
  [
    '[[relations]]\nkind = "round-trip"\nfunctions = ["dial_new", "dial_notches"]',
    /toml:3: .* do not fit the relation round-trip/,
  ],
  ['[[verdicts]]\nid = "../x"\nverdict = "known"\nwhy = ""', /toml:2: .*expected the id of a finding/],
])('the contract %j is refused, by its line', async (contracts, complaint) => {
  const result = await command(dial({ 'holdfast.contracts.toml': contracts }), 'run');
  expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(complaint) });
});

test('a crash, a hang and a leak on plain input are findings, and an unchecked position is doubtful', async () => {
  const folder = dial({
    'dial.h': `/* Counts the letters of a word. */\nint dial_letters(const char *word);
/* Counts the vowels of a word. */\nint dial_vowels(const char *word);
/* Counts the digits of a word. */\nint dial_digits(const char *word);
/* Gives a prime number. */\nint dial_prime(const char *word, int index);\n`,
    'dial.c': `#include <stdlib.h>\n#include <string.h>\n#include "dial.h"
int dial_letters(const char *word) { char copy[12]; strcpy(copy, word); return (int)strlen(copy); }
int dial_vowels(const char *word) { volatile int at = 0; while (word[at]) at += word[at] != ','; return at; }
int dial_digits(const char *word) { char *volatile copy = strdup(word); if (*word == '4') { copy = NULL; return 1; } free(copy); return 0; }
int dial_prime(const char *word, int index) { static const int primes[] = {2, 3, 5, 7}; return *word == 'k' ? primes[index] : 0; }\n`,
  });
  const { findings, doubtful } = await run(folder, '--runs', '3000');
  expect(about(findings)).toEqual(['crash dial_letters', 'hang dial_vowels', 'leak dial_digits']);
  expect(about(doubtful).filter((each) => each !== 'crash dial_prime')).toEqual([]);
  const crash = findings.find(({ kind }) => kind === 'crash');
  expect(await statusOf(outFile(folder, crash.witness), folder, '-fsanitize=address')).toBe(1);
});

test('what the docs except, in whatever words, is no finding', async () => {
  const folder = dial({
    'dial.h': `typedef struct dial dial;
/* Makes a dial. */\ndial *dial_new(void);
/* Releases it. */\nvoid dial_free(dial *dial);
/* Sets the folder. A trailing slash is removed. */\nvoid dial_set_folder(dial *dial, const char *folder);
/* Returns the folder. */\nconst char *dial_get_folder(const dial *dial);
/* Sets the name; only its first 7 bytes count. */\nvoid dial_set_name(dial *dial, const char *name);
/* Returns the name. */\nconst char *dial_get_name(const dial *dial);
/* Attaches a tag. It is not copied or compared. */\nvoid dial_set_tag(dial *dial, int tag);
/* Returns the tag. */\nint dial_get_tag(const dial *dial);
/* Returns an identical dial. */\ndial *dial_copy(const dial *dial);
/* Returns 1 if all settings match, and 0 otherwise. */\nint dial_equal(const dial *a, const dial *b);\n`,
    'dial.c': `#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include "dial.h"
struct dial { char *folder, name[8]; int tag; };
dial *dial_new(void) { dial *made = calloc(1, sizeof *made); made->folder = strdup(""); return made; }
void dial_free(dial *dial) { free(dial->folder); free(dial); }
void dial_set_folder(dial *dial, const char *folder) { char *kept = strdup(folder); size_t end = strlen(kept); while (end && kept[end - 1] == '/') kept[--end] = 0; free(dial->folder); dial->folder = kept; }
const char *dial_get_folder(const dial *dial) { return dial->folder; }
void dial_set_name(dial *dial, const char *name) { char kept[8]; snprintf(kept, 8, "%s", name); strcpy(dial->name, kept); }
const char *dial_get_name(const dial *dial) { return dial->name; }
void dial_set_tag(dial *dial, int tag) { dial->tag = tag; }
int dial_get_tag(const dial *dial) { return dial->tag; }
dial *dial_copy(const dial *dial) { struct dial *made = dial_new(); dial_set_folder(made, dial->folder); dial_set_name(made, dial->name); return made; }
int dial_equal(const dial *a, const dial *b) { return !strcmp(a->folder, b->folder) && !strcmp(a->name, b->name); }\n`,
  });
  expect((await run(folder, '--runs', '20000')).findings).toEqual([]);
  expect(readFileSync(outFile(folder, 'contracts.toml'), 'utf8')).toMatch(/^kind = "copy-equal"/m);
});

test('a destructor for one kind of object, a remover that minds case, and a mined entry raise no alarm', async () => {
  const folder = dial({
    'dial.h': `typedef struct dial dial;
/* Opens a dial. It is a remote one if the name is "hello". */\ndial *dial_open(const char *name);
/* Closes a dial. */\nint dial_close(dial *dial);
/* Closes a remote dial. */\nint dial_close_remote(dial *dial);
/* Adds a key. */\nvoid dial_add(dial *dial, const char *key);
/* Tells whether the key is there. */\nint dial_has(const dial *dial, const char *key);
/* Removes a key. */\nvoid dial_remove_case_sensitive(dial *dial, const char *key);\n`,
    'dial.c': `#include <stdlib.h>\n#include <string.h>\n#include <strings.h>\n#include "dial.h"
struct dial { int is_remote; char *key; };
dial *dial_open(const char *name) { dial *made = calloc(1, sizeof *made); made->is_remote = !strcmp(name, "hello"); return made; }
int dial_close(dial *dial) { free(dial->key); free(dial); return 0; }
int dial_close_remote(dial *dial) { return dial->is_remote ? dial_close(dial) : -2; }
void dial_add(dial *dial, const char *key) { free(dial->key); dial->key = strdup(key); }
int dial_has(const dial *dial, const char *key) { return dial->key && !strcasecmp(dial->key, key); }
void dial_remove_case_sensitive(dial *dial, const char *key) { if (dial->key && !strcmp(dial->key, key)) { free(dial->key); dial->key = NULL; } }\n`,
    'holdfast.contracts.toml': '[functions.dial_has]\nensures = [{ that = "result == 0", ground = "mined" }]\n',
  });
  const { findings } = await run(folder, '--runs', '8000');
  expect(about(findings).filter((each) => /close|remove|^contract/.test(each))).toEqual([]);
  expect(readFileSync(outFile(folder, 'contracts.toml'), 'utf8')).not.toMatch(
    /it still had to be destroyed|remove-absent/,
  );
});

test('a handle is unfair to a function that is named for another of its kinds', async () => {
  const folder = dial({
    'dial.h': `typedef void *dial_handle;
dial_handle dial_clock_new(void);\nvoid dial_clock_free(dial_handle handle);\nint dial_clock_hour(dial_handle handle);
dial_handle dial_gauge_new(void);\nvoid dial_gauge_free(dial_handle handle);\nint dial_size(dial_handle handle);\n`,
    'dial.c': `#include <stdlib.h>\n#include "dial.h"
dial_handle dial_clock_new(void) { return calloc(1, 8); }\nvoid dial_clock_free(dial_handle handle) { free(handle); }
dial_handle dial_gauge_new(void) { return calloc(1, 1); }\nvoid dial_gauge_free(dial_handle handle) { free(handle); }
int dial_clock_hour(dial_handle handle) { return *(int *)handle; }\nint dial_size(dial_handle handle) { return handle != NULL; }\n`,
  });
  const { spec } = await openSubject({ folder, progress });
  const doubtOf = (maker, user) =>
    irregularity(spec, [
      { id: 0, op: maker, args: [] },
      { id: 1, op: user, args: [{ kind: 'ref', ref: { step: 0 } }] },
    ]);
  expect(doubtOf('dial_gauge_new', 'dial_clock_hour')).toMatch(/named for another kind/);
  expect([doubtOf('dial_clock_new', 'dial_clock_hour'), doubtOf('dial_gauge_new', 'dial_size')]).toEqual([
    undefined,
    undefined,
  ]);
});
