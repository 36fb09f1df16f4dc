// The user's properties, from their file to findings, tests and the report.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, describe, expect, test } from 'vitest';
import { openProject } from '../../../src/pipeline/stages/build.js';
import { readApi } from '../../../src/source/api/read.js';
import { edit, folderWith, holdfast, progress } from '../../support/projects.js';

const QUEUE = {
  // Its build takes every C file at the root, and switches assertions off.
  Makefile: 'CFLAGS = -DNDEBUG\nlibline.a: $(patsubst %.c,%.o,$(wildcard *.c))\n\tar rcs $@ $^\n',
  // It has no guard, so a program may include it only once.
  'line.h': `typedef struct line line;
struct ticket;
enum { LINE_MOST = 100 };
line *line_new(void);
void line_free(line *queue);
void line_join(line *queue, int person);
void line_serve(line *queue);
int line_length(const line *queue);
int line_last(const line *queue);
`,
  'line.c': `#include "line.h"
#include <stdlib.h>
struct line { int people[LINE_MOST], first, end; };
line *line_new(void) { return calloc(1, sizeof(line)); }
void line_free(line *queue) { free(queue); }
void line_join(line *queue, int person) { if (queue->end < LINE_MOST) queue->people[queue->end++] = person; }
void line_serve(line *queue) { if (queue->first < queue->end) queue->first++; }
int line_length(const line *queue) { return queue->end - queue->first + (queue->first == 2); }
int line_last(const line *queue) { return queue->end > 0 ? queue->people[queue->end - 1] : 0; }
`,
  'holdfast.properties.c': Buffer.from(
    `#include <assert.h>
#include <string.h>
#include "line.h"
/* For the caf\xe9. */
static int is_busy(const line *queue) { return line_length(queue) > 0; }
static void property_hidden(void) { assert(0); }
void property_serving_shortens(line *queue) {
    int before = line_length(queue);
    if (!is_busy(queue) || before == 1) return;
    line_serve(queue);
    assert(line_length(queue) == before - 1);
}
void property_free_joiner_is_last(line *queue, int person) {
    int before = line_length(queue);
    line_join(queue, person);
    if (line_length(queue) == before) return;
    assert(line_last(queue) == person);
}
void property_password(int code, const char *word) {
    if (code != 71993 || strcmp(word, "ahoy") != 0) return;
    assert(code == 0);
}
void property_endless(const line *queue) {
    if (line_length(queue) > 2 * LINE_MOST) assert(0);
}
void property_ticket(struct ticket *ticket) { assert(ticket); }
`.replaceAll('\n', '\r\n'),
    'latin1',
  ),
  'holdfast.toml': '[properties]\nfiles = ["checks/*.cpp"]\n',
  'checks/more.cpp': `\ufeff#include <assert.h>
extern "C" {
#include "../line.h"
}
static bool is_busy(const line &queue) { return line_length(&queue) != 0; }
namespace laws {
void property_two_lines(const line &one, const line &other) {
    if (is_busy(one) && is_busy(other)) assert(line_length(&one) + line_length(&other) >= 2);
}
}
`,
};

async function runIn(cwd, runs) {
  const { exitCode, stdout, stderr } = await holdfast(['run', '--runs', String(runs)], { cwd });
  const read = (name) => readFileSync(join(cwd, 'holdfast-out', name), 'utf8');
  if (exitCode > 1) throw new Error(stderr);
  const summary = JSON.parse(read('summary.json'));
  const status = Object.fromEntries(summary.properties.map((each) => [each.name, each.status]));
  return { exitCode, stdout, summary, status, read };
}

describe('a C library', () => {
  let cwd;
  let first;
  beforeAll(async () => {
    cwd = folderWith(QUEUE);
    first = await runIn(cwd, 4000);
  }, 120_000);

  test('each property is held, failed or never applied, and none is part of the library', () => {
    expect(first.status).toEqual({
      property_serving_shortens: 'failed',
      property_free_joiner_is_last: 'held',
      property_password: 'failed',
      property_endless: 'never applied',
      property_ticket: 'never applied',
      'laws::property_two_lines': 'held',
    });
    expect(first.summary.api.functions).toBe(6);
    expect(Object.keys(first.summary.files)).toEqual(['line.c']);
    expect(first.read('contracts.toml') + first.read('corpus.json')).not.toContain('property_');
  });

  test('one that never applied is reported with the reason', () => {
    expect(first.stdout).toMatch(/property_endless: never applied \(none of its [\d,]+ calls reached an assert\)/);
    expect(first.stdout).toContain('property_ticket: never applied (no function that can be called makes its ticket)');
    expect(first.read('report.html')).toMatch(/Never applied[^]*property_endless/);
  });

  test('a failure is a shrunk finding, whose witness fails by the printed command', async () => {
    const finding = first.summary.findings.find(({ functions }) => functions.includes('property_serving_shortens'));
    expect(first.exitCode).toBe(1);
    expect(finding).toMatchObject({ kind: 'contract', reason: expect.stringContaining('== before - 1') });
    expect(first.read(finding.witness).match(/^ +(line_(join|serve)|property_\w+)\(/gm).length).toBeLessThanOrEqual(5);
    const text = first.read(finding.witness.replace(/c$/, 'txt'));
    expect(text).toContain('holdfast.properties.c:11');
    const command = /^ {2}(cc .*)/m.exec(text)[1].replaceAll('/tmp/witness', './witness');
    const { stderr } = await execa(`${command}; status=$?; rm witness; exit $status`, {
      shell: true,
      cwd,
      reject: false,
    });
    expect(stderr).toMatch(/Assertion .line_length\(queue\) == before - 1. failed/);
  });

  test('one that holds has a few tests, which notice when the library breaks it', async () => {
    const { tests } = first.summary.properties.find(({ name }) => name === 'property_free_joiner_is_last');
    expect(tests).toBeGreaterThanOrEqual(2);
    expect(first.read('suite/test_holdfast_checks_more_cpp.cpp')).toContain('laws::property_two_lines(*');
    edit(join(cwd, 'line.c'), 'queue->end - 1]', '0]');
    const { failures } = JSON.parse((await holdfast(['check', '--json'], { cwd })).stdout);
    edit(join(cwd, 'line.c'), 'people[0]', 'people[queue->end - 1]');
    expect(failures).toContainEqual(
      expect.objectContaining({ file: 'test_holdfast_properties.c', reason: expect.stringContaining('== person') }),
    );
  });

  test('edited properties get new tests, and a finding goes with its property or with its bug', async () => {
    const file = join(cwd, 'holdfast.properties.c');
    const text = readFileSync(file, 'latin1')
      .replace('free_joiner', 'joiner')
      .replace('void property_pass', 'static $&');
    writeFileSync(file, text, 'latin1');
    edit(join(cwd, 'line.c'), ' + (queue->first == 2)', '');
    for (const name of ['checks', 'holdfast.toml']) rmSync(join(cwd, name), { recursive: true });
    const { exitCode, summary, read } = await runIn(cwd, 1000);
    expect([exitCode, summary.findings, summary.failures]).toEqual([0, [], []]);
    expect(read('suite/test_holdfast_properties.c')).toMatch(
      /property_serving_shortens\([^]*property_joiner_is_last\(/,
    );
    expect(read('suite/test_holdfast_properties.c')).not.toContain('free_joiner');
    expect(existsSync(join(cwd, 'holdfast-out/suite/test_holdfast_checks_more_cpp.cpp'))).toBe(false);
  });
});

test.each([
  ['holdfast.properties.c', 'void property_a(int n) {\n  assert(n);\n}', /properties\.c:2:3: error: .*'assert'/],
  ['holdfast.properties.c', 'int lost(void);\nvoid property_a(void) { lost(); }', /not link:\n.*symbol: lost/],
  [
    'holdfast.toml',
    '[properties]\nfiles = ["gone.c"]',
    /holdfast\.toml:2.*no C or C\+\+ source file matches "gone\.c"/,
  ],
  ['holdfast_properties.c', '', /Rename it to holdfast\.properties\.c/],
])('a mistake in %s stops the run with its cause', async (name, text, message) => {
  const cwd = folderWith({ 'line.h': QUEUE['line.h'], 'line.c': QUEUE['line.c'], [name]: text });
  const { exitCode, stderr } = await holdfast(['run', '--runs', '100'], { cwd });
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(message)]);
});

test('properties in C++ take the instances of templates and the containers that they name', async () => {
  const folder = folderWith({
    'box.hpp': 'namespace geo { template <class T> class Box { T held{}; public: T get() const { return held; } }; }\n',
    'holdfast.properties.cpp': `#include <cassert>
#include <vector>
#include "box.hpp"
namespace { void property_hidden() {} }
void property_boxed(const geo::Box<short> &box, std::vector<short> items) { assert(box.get() == 0 || items.empty()); }
template <class T> void property_any(T) {}
`,
  });
  const { machine, library } = await openProject({ folder, progress });
  const { properties, functions, cpp } = await readApi(machine, library, true);
  expect(properties.map(({ name, reason }) => [name, reason])).toEqual([
    ['property_boxed', undefined],
    ['property_any', 'it is a template'],
  ]);
  expect(functions.map(({ name }) => name)).toEqual(['geo::Box<short>::get']);
  expect(cpp.helpers.map(({ name }) => name)).toContain('std::vector<short>::push_back');
});
