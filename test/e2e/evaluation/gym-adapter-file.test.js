import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { built, gym, judgeOf, recordsIn, writes } from '../../support/gym.js';
import { edit, folderWith, holdfast, spawned } from '../../support/projects.js';

const WITNESS = 'tests/witness.sh';
const bugOf = (id) =>
  `[[bug]]\nid = "${id}"\ntitle = "Wrong sign"\ncategory = "Logic"\ndescription = "A sign is wrong."\n`;
const SHELL = {
  'holdfast.adapter.toml': `production = ["lib/*.sh"]\ntests = ["tests/*.sh"]\nwitness = "tests/witness.sh"\ncomment = "#"
test = 'sh "$HOLDFAST_TEST"'\ntrace = 'echo lib/sum.sh:1 sum > "$HOLDFAST_TRACE"'\n`,
  'lib/sum.sh': 'sum() {\n  echo $(($1 + $2))\n}\n',
  'tests/sum.sh': '. lib/sum.sh\n[ "$(sum 2 3)" = 5 ]\n',
  'bugs.toml': bugOf('sign') + bugOf('minus'),
};

describe('a project in a scripting language', () => {
  let out;
  let summary;
  beforeAll(async () => {
    const project = folderWith(SHELL);
    const injector =
      'if grep -q "more than production" "$HOLDFAST_TASK"; then sed -i s/+/-/ lib/sum.sh; else echo false > tests/sum.sh; fi';
    ({ out, summary } = await built(
      project,
      '--cases',
      '2',
      '--spec',
      join(project, 'bugs.toml'),
      '--agent',
      injector,
    ));
  });

  it('gets bugs of a specification from an agent, at depth 0', () => {
    expect(summary.by).toMatchObject({ type: { sign: 1, minus: 1 }, depth: { 0: 2 } });
  });

  it('does not count a test that reads the source', async () => {
    const judge = await judgeOf(out, 'sign');
    expect(await judge(writes(WITNESS, '! grep -q " - " lib/sum.sh'))).toBe('fails on the clean project');
    for (const exact of ['! grep -q "^  echo.* - " lib/sum.sh', 'sed -n 2p lib/sum.sh | grep -q +'])
      expect(await judge(writes(WITNESS, exact))).toBe('reads the code');
  });

  it('tries again, and resumes after an interruption', async () => {
    const log = join(folderWith(), 'log');
    const honest = writes(WITNESS, SHELL['tests/sum.sh']);
    const command = `echo >> ${log}; [ $(wc -l < ${log}) = 3 ] && kill $PPID; grep -q '"attempt": 2' "$HOLDFAST_TASK" && ${honest}`;
    const args = ['eval', out, '--agent', command, '--out', folderWith(), '--attempts', '2', '--jobs', '1'];
    expect(await spawned(['gym', ...args])).toMatchObject({ exitCode: 143 });
    expect(await gym(...args)).toMatchObject({ cases: 2, validated: 2 });
    expect(readFileSync(log, 'utf8')).toHaveLength(5);
  });

  it('refuses cases that are damaged', async () => {
    const some = folderWith({}, out);
    const refusal = async () => (await holdfast(['gym', 'eval', some, '--agent', 'true'])).stderr;
    const [{ case_id, repo_id }] = recordsIn(some);
    writeFileSync(join(some, 'cases', case_id, 'bug.patch'), '');
    expect(await refusal()).toContain('bug.patch is missing, or does not apply');
    edit(join(some, 'projects', repo_id, 'source/lib/sum.sh'), '+', '*');
    expect(await refusal()).toContain('has changed since');
    edit(join(some, 'cases', case_id, 'case.json'), '"format": 1', '"format": 2');
    expect(await refusal()).toContain('is in format 2');
  });
});

it('does not count a test that reads the source of a compiled language', async () => {
  const project = folderWith({
    'holdfast.adapter.toml': `production = ["sum.c"]\ntests = ["tests/*.sh"]\nwitness = "tests/witness.sh"
build = "cc sum.c -o sum"\ntest = 'sh "$HOLDFAST_TEST"'\ntrace = 'echo sum.c:1 main > "$HOLDFAST_TRACE"'\n`,
    'sum.c': 'int main(int count, char **words) { return count + 1; }\n',
    'tests/sum.sh': './sum; [ $? = 2 ]\n',
    'bugs.toml': bugOf('sign'),
  });
  const injecting = ['--spec', join(project, 'bugs.toml'), '--agent', 'sed -i s/+/-/ sum.c'];
  const { out } = await built(project, '--cases', '1', ...injecting);
  const judge = await judgeOf(out, 'sign');
  expect(await judge(writes(WITNESS, './sum one; [ $? = 3 ]'))).toBe('validated');
  expect(await judge(writes(WITNESS, 'grep -q + sum.c'))).toBe('reads the code');
});

it.each([
  [{ 'tests/sum.sh': 'false\n' }, 3, 'fails before any injection'],
  [{ 'holdfast.adapter.toml': 'tests = 3\n' }, 2, 'holdfast.adapter.toml:1'],
])('refuses a project with %j', async (files, exitCode, message) => {
  expect(await holdfast(['gym', 'build', folderWith({ ...SHELL, ...files }), '--cases', '1'])).toMatchObject({
    exitCode,
    stderr: expect.stringContaining(message),
  });
});
