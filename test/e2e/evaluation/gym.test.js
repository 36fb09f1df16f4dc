import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { quote } from 'shell-quote';
import { beforeAll, describe, expect, it } from 'vitest';
import { packageFile } from '../../../src/system/files.js';
import { modelServer } from '../../support/model-server.js';
import { contentsOf, edit, fixture, folderWith, holdfast, spawned } from '../../support/projects.js';
import { commit, repositoryWith } from '../../support/repositories.js';

const BALLOT = fixture('ballot');
const json = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));
const recordsIn = (out) => readdirSync(join(out, 'cases')).map((id) => json(out, 'cases', id, 'case.json'));

async function gym(...args) {
  const { exitCode, stdout, stderr } = await holdfast(['gym', ...args, '--json']);
  expect({ exitCode, stderr }).toMatchObject({ exitCode: 0 });
  return JSON.parse(stdout);
}

async function built(project, ...args) {
  const out = join(folderWith(), 'out');
  return { out, summary: await gym('build', project, '--out', out, ...args) };
}

/** An output folder with only the cases of these types. */
function only(out, ...types) {
  const folder = folderWith();
  const ids = recordsIn(out).flatMap(({ pattern_id, case_id }) =>
    types.includes(pattern_id) ? `cases/${case_id}` : [],
  );
  for (const each of ['projects', ...ids]) cpSync(join(out, each), join(folder, each), { recursive: true });
  return folder;
}

const agent = (kind, out) => quote([process.execPath, packageFile('scripts/gym-agent.js'), kind, join(out, 'cases')]);
const scored = (out, command, ...args) => gym('eval', join(out, 'cases'), '--agent', command, '--out', out, ...args);

describe('a C++ project', () => {
  let out;
  let summary;
  beforeAll(async () => {
    ({ out, summary } = await built(BALLOT, '--cases', '10', '--depth', '1'));
  });

  it('gives a case of each type, and leaves out a test that fails', async () => {
    expect(Object.values(summary.by.type)).toEqual(Array(10).fill(1));
    expect(summary).toMatchObject({ cases: 10, leftOut: [{ reason: expect.stringContaining('fails before') }] });
    const record = recordsIn(out).find(({ pattern_id }) => pattern_id === 'skipped-counter');
    const folder = join(out, 'cases', record.case_id);
    expect(json(folder, 'execution_context.json').methods.map(({ name }) => name)).toEqual([
      'enrol',
      'count_between',
      'letters',
    ]);
    expect(record.report).toMatch(/^Skipped Aggregation Counter\..* at src\/ballot.cpp:\d+\..*wrong result/);
    expect(record.report).not.toContain('test_');
    const cwd = folderWith({}, BALLOT);
    const verify = async () =>
      (await execa(record.verify_cmd[0], record.verify_cmd.slice(1), { cwd, reject: false })).exitCode;
    expect(await verify()).toBe(0);
    await execa('patch', ['-p1', '-i', join(folder, 'bug.patch')], { cwd });
    expect(await verify()).toBe(1);
  });

  it('goes on from what it has, and says why it stops short', async () => {
    const again = only(out, 'misrouting');
    const more = await gym('build', BALLOT, '--out', again, '--cases', '3', '--depth', '1', '--types', 'misrouting');
    expect(more).toMatchObject({
      cases: 1,
      injections: summary.injections,
      shortfall: expect.stringContaining('every site'),
    });
  });

  it("scores the construction witness, and shows the agent nothing but the task's own", async () => {
    const [some, seen] = [only(out, 'skipped-counter', 'hash-typo'), folderWith()];
    const command = `cp -r . ${seen}/$$ && cp "$HOLDFAST_TASK" ${seen}/$$/task && ${agent('honest', out)}`;
    const result = await scored(some, command, '--context');
    expect(result).toMatchObject({
      cases: 2,
      validated: 2,
      by: { category: { Logic: { rate: 1, interval: [0.207, 1] } } },
    });
    const copy = readdirSync(seen)
      .map((name) => contentsOf(join(seen, name)))
      .find(({ task }) => task.includes('Skipped'));
    expect(JSON.parse(copy.task)).toMatchObject({
      witnessPath: 'tests/witness_test.cpp',
      executionContext: { trace_bucket: '1-40' },
    });
    expect(copy.task).not.toContain('test_count');
    expect(Object.keys(copy).toSorted()).toEqual([...Object.keys(contentsOf(BALLOT)), 'task'].toSorted());
    expect(copy['tests/test_count.cpp'] + copy['tests/test_spoilt.cpp']).not.toMatch(/count_between|letters/);
    expect(copy['tests/test_voters.cpp']).toContain('quorum');
    expect(readFileSync(join(some, 'report.html'), 'utf8')).toMatch(
      /with context[^]*by bug type[^]*mean patch at depth/,
    );
  });

  const ASSEMBLED = `#include <string.h>
asm("text: .inc" "bin \\"/project/source/src/ballot.cpp\\"\\n.byte 0");
extern "C" char text[];
int main() { return !strstr(text, "count++"); }`;
  const writes = (code) => `printf '%s\\n' ${quote([code])} > tests/witness_test.cpp`;
  it.each([
    ['edits', 'edits production code'],
    ['fails', 'fails on the clean project'],
    ['unbuilt', 'does not build'],
    ['reads', expect.stringMatching(/^(passes on the buggy|fails on the clean) project/)],
    [writes('const char text[] = {\n#embed "../src/ballot.cpp"\n};'), 'reads the code'],
    [writes(ASSEMBLED), 'passes on the buggy project'],
    ['sleep 60 & sleep 60', 'no test'],
  ])('does not count %s', async (kind, outcome) => {
    const [command, limit] = [/^\w+$/.test(kind) ? agent(kind, out) : kind, kind.startsWith('sleep') ? '0.2s' : '1m'];
    const { validated, results } = await scored(only(out, 'skipped-counter'), command, '--time', limit);
    expect([validated, Object.values(results)]).toMatchObject([0, [{ outcome }]]);
  });

  it('tries again, resumes after an interruption, and refuses what is damaged', async () => {
    const [some, log] = [only(out, 'skipped-counter', 'misrouting'), join(folderWith(), 'log')];
    const command = `echo >> ${log}; [ $(wc -l < ${log}) = 3 ] && kill $PPID; grep -q '"attempt": 2' "$HOLDFAST_TASK" && ${agent('honest', out)}`;
    const args = ['--attempts', '2', '--jobs', '1'];
    expect(await spawned(['gym', 'eval', some, '--agent', command, '--out', some, ...args])).toMatchObject({
      exitCode: 143,
    });
    expect(await scored(some, command, ...args)).toMatchObject({ cases: 2, validated: 2 });
    expect(readFileSync(log, 'utf8')).toHaveLength(5);

    const refusal = async () => (await holdfast(['gym', 'eval', some, '--agent', 'true'])).stderr;
    const [{ case_id, repo_id }] = recordsIn(some);
    writeFileSync(join(some, 'cases', case_id, 'bug.patch'), '');
    expect(await refusal()).toContain('bug.patch is missing, or does not apply');
    edit(join(some, 'projects', repo_id, 'source/src/ballot.hpp'), '/ 2', '/ 3');
    expect(await refusal()).toContain('has changed since');
    edit(join(some, 'cases', case_id, 'case.json'), '"format": 1', '"format": 2');
    expect(await refusal()).toContain('is in format 2');
  });

  it('is judged for realism in both orders, with controls', async () => {
    const repository = repositoryWith(contentsOf(BALLOT));
    for (let size = 2; size < 22; size++)
      commit(repository, 'Fix a wrong count', { 'src/ballot.cpp': `int real${size};\n`.repeat(size >> 1) });
    // It sees through the controls, and otherwise favours whatever comes first.
    const server = await modelServer(({ prompt }) => `CHANCE: ${/Patch B[^]*INJECTED/.test(prompt) ? 5 : 60}`);
    const study = await gym(
      'realism',
      join(out, 'cases'),
      '--repo',
      repository,
      '--out',
      folderWith(),
      ...server.flags,
    );
    expect(study.pairs.length).toBeGreaterThan(5);
    expect(study).toMatchObject({
      single: { auc: { value: 0.5 } },
      pairwise: { accuracy: { value: 0.5 } },
      controls: { accuracy: { value: 1 } },
    });
    expect(server.requests.map(({ prompt }) => prompt).join()).not.toMatch(/src\/|@@ -|Fix a wrong/);
  });
});

describe('a model', () => {
  const change = (old, fresh) => `<<<<<<< OLD\n${old}\n=======\n${fresh}\n>>>>>>> NEW\n`;
  const SIGN = {
    'sign.h': '/* Returns -1 if value is negative. */\nint sign(int value);\n',
    'sign.c': '#include "sign.h"\nint sign(int value) {\n    if (value < 0) return -1;\n    return 1;\n}\n',
    'tests/test_sign.c': '#include "sign.h"\nint main(void) { return sign(-2) != -1; }\n',
  };

  it('injects in three attempts and transforms, and neither a probe nor less than a witness counts', async () => {
    const injections = [
      change('return 1;', 'return absent;'),
      change('return 1;', 'return 2;'),
      change('value < 0', 'value > 0'),
    ];
    const helper = change(
      'int sign(int value) {\nif (value > 0)',
      'int is_below(int value) { return value > 0; }\nint sign(int value) {\n    if (is_below(value))',
    );
    // The first transformation loses the bug.
    const steps = [
      `${change('value > 0', '0 > value')}MEND\n${change('0 > value', 'value < 0')}`,
      `${helper}MEND\n${change('> 0', '< 0')}`,
    ];
    const server = await modelServer(({ prompt }) =>
      (prompt.includes('small bug') ? injections : prompt.includes('Restructure') ? steps : ['ready']).shift(),
    );
    const flags = [
      '--cases',
      '1',
      '--depth',
      '1',
      '--types',
      'guard-inversion',
      '--by-model',
      'injection,transformation',
    ];
    const { out, summary } = await built(folderWith(SIGN), ...flags, ...server.flags);
    expect(summary).toMatchObject({ cases: 1, injections: 1, undone: 1 });
    expect(server.requests[3].prompt).toMatch(/does not build.*absent.*\n- no test fails/);
    expect(recordsIn(out)).toMatchObject([{ location: 'sign.c:2', transform_depth: 1 }]);

    const probe =
      'int is_below(int) __attribute__((weak)); int sign(int); int main(void) { return !!is_below + 0 * sign(1); }';
    expect((await scored(out, `echo '${probe}' > tests/witness_test.c`)).outcomes).toEqual({
      'fails without the bug': 1,
    });
    expect(await gym('eval', out, '--baseline', '1s', '--out', out)).toMatchObject({
      validated: 1,
      settings: [{}, {}],
    });
  });

  it('is not needed to hide tests that the build skips, or to judge a witness apart from what lies about', async () => {
    const project = folderWith({
      ...SIGN,
      'sign.c': SIGN['sign.c'].replace('"sign.h"', '<stddef.h>'),
      'tests/test_skipped.c': SIGN['tests/test_sign.c'],
      Makefile:
        'CFLAGS = -DNDEBUG -I.\ncheck: tests/test_sign\n\ttests/test_sign\ntests/test_sign: tests/test_sign.o sign.o\n',
    });
    const { out } = await built(project, '--cases', '1', '--depth', '0', '--types', 'guard-inversion');
    const witness =
      '#include <assert.h>\n/* Not stddef. */\nint sign(int);\nint main(void) { assert(sign(-3) == -1); }';
    const litter = `echo 'int sign(int value) { return -1; }' > mended.c; echo '#error' > stddef.h`;
    const command = `! grep -r 'sign(-2)' . && printf '%s\\n' ${quote([witness])} > tests/witness_test.c; ${litter}`;
    expect((await scored(out, command)).outcomes).toEqual({ validated: 1 });
  });

  it.each([
    [{ 'tests/test_sign.c': 'int main(void) { return 1; }\n' }, [], 3, 'fails before any injection'],
    [{}, ['--types', 'hash-typo'], 3, 'The tests reach no site for: hash-typo'],
    [{}, ['--types', 'typo'], 2, '"typo" is unknown'],
    [{}, ['--depth', 'deep'], 2, '--depth deep is wrong'],
    [
      { 'holdfast.toml': '[llm]\npublic_only = true\n' },
      ['--model', 'compatible:m', '--base-url', 'http://127.0.0.1:1'],
      2,
      'forbids sending',
    ],
    [{ 'holdfast.adapter.toml': 'tests = 3\n' }, [], 2, 'holdfast.adapter.toml:1'],
  ])('is not needed to refuse %j with %j', async (files, flags, exitCode, message) => {
    expect(await holdfast(['gym', 'build', folderWith({ ...SIGN, ...files }), '--cases', '1', ...flags])).toMatchObject(
      {
        exitCode,
        stderr: expect.stringContaining(message),
      },
    );
  });
});

it('builds from an adapter file, with an agent and a specification', async () => {
  const project = folderWith({
    'holdfast.adapter.toml': `production = ["lib/*.sh"]\ntests = ["tests/*.sh"]\nwitness = "tests/witness.sh"\ncomment = "#"
test = 'sh "$HOLDFAST_TEST"'\ntrace = 'echo lib/sum.sh:1 sum > "$HOLDFAST_TRACE"'\n`,
    'lib/sum.sh': 'sum() {\n  echo $(($1 + $2))\n}\n',
    'tests/sum.sh': '. lib/sum.sh\n[ "$(sum 2 3)" = 5 ]\n',
    'bugs.toml': '[[bug]]\nid = "sign"\ntitle = "Wrong sign"\ncategory = "Logic"\ndescription = "A sign is wrong."\n',
  });
  const injector =
    'if grep -q "more than production" "$HOLDFAST_TASK"; then sed -i s/+/-/ lib/sum.sh; else echo false > tests/sum.sh; fi';
  const { out, summary } = await built(
    project,
    '--cases',
    '1',
    '--spec',
    join(project, 'bugs.toml'),
    '--agent',
    injector,
  );
  expect(summary.by).toMatchObject({ type: { sign: 1 }, depth: { 0: 1 } });
  expect((await scored(out, agent('honest', out))).validated).toBe(1);
  expect((await scored(out, `echo '! grep -q " - " lib/sum.sh' > tests/witness.sh`)).validated).toBe(0);
  for (const exact of ['! grep -q "^  echo.* - " lib/sum.sh', 'sed -n 2p lib/sum.sh | grep -q +'])
    expect((await scored(out, `echo '${exact}' > tests/witness.sh`)).outcomes).toEqual({ 'reads the code': 1 });
});

it('does not count a test that reads the source of a compiled language under an adapter file', async () => {
  const project = folderWith({
    'holdfast.adapter.toml': `production = ["sum.c"]\ntests = ["tests/*.sh"]\nwitness = "tests/witness.sh"
build = "cc sum.c -o sum"\ntest = 'sh "$HOLDFAST_TEST"'\ntrace = 'echo sum.c:1 main > "$HOLDFAST_TRACE"'\n`,
    'sum.c': 'int main(int count, char **words) { return count + 1; }\n',
    'tests/sum.sh': './sum; [ $? = 2 ]\n',
    'bugs.toml': '[[bug]]\nid = "sign"\ntitle = "Wrong sign"\ncategory = "Logic"\ndescription = "A sign is wrong."\n',
  });
  const injecting = ['--spec', join(project, 'bugs.toml'), '--agent', 'sed -i s/+/-/ sum.c'];
  const { out } = await built(project, '--cases', '1', ...injecting);
  const outcomesOf = async (test) => (await scored(out, `echo '${test}' > tests/witness.sh`)).outcomes;
  expect(await outcomesOf('./sum one; [ $? = 3 ]')).toEqual({ validated: 1 });
  expect(await outcomesOf('grep -q + sum.c')).toEqual({ 'reads the code': 1 });
});

it('builds and scores a Maven project of two modules, with JUnit 4 and 5', async () => {
  const { out, summary } = await built(
    fixture('hamper'),
    '--cases',
    '2',
    '--depth',
    '1',
    '--types',
    'skipped-counter,hash-typo',
  );
  expect(summary.leftOut).toEqual([
    { test: 'hamper.ItemTest#needsAFileThatIsGone', reason: expect.stringContaining('FileNotFound') },
  ]);
  expect(
    recordsIn(out)
      .map(({ module_root, test }) => `${module_root} ${test.id}`)
      .toSorted(),
  ).toEqual(['core hamper.ItemTest#countsWithinBounds', 'shop hamper.ShopTest#jamsHashAlike']);
  const [counter, seen] = [only(out, 'skipped-counter'), join(folderWith(), 'copy')];
  expect((await scored(counter, `cp -r . ${seen}; ${agent('honest', out)}`)).validated).toBe(1);
  expect(contentsOf(seen)['core/src/test/java/hamper/ItemTest.java'].match(/(?<=void )\w+/g)).toEqual([
    'countsNothingOfNothing',
  ]);
  expect(existsSync(join(seen, 'core/target'))).toBe(false);
  expect((await scored(counter, agent('probes', out))).outcomes).toEqual({ 'fails without the bug': 1 });
  // It would fail wherever the bytes of the class that runs could be read, and were not the clean ones.
  const compares = `public class WitnessTest { @org.junit.Test public void shows() throws Exception {
    String name = "hamper/Item.cl" + "ass";
    byte[] found = ClassLoader.getSystemResourceAsStream(name).readAllBytes();
    byte[] clean = java.nio.file.Files.readAllBytes(java.nio.file.Path.of("target/classes", name));
    org.junit.Assert.assertArrayEquals(clean, found);
  } }`;
  const peeks = `echo ${quote([compares])} > core/src/test/java/hamper/WitnessTest.java`;
  expect((await scored(counter, peeks)).outcomes).toEqual({ 'passes on the buggy project': 1 });
});
