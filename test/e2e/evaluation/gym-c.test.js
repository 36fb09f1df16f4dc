import { beforeAll, describe, expect, it } from 'vitest';
import { built, gym, judgeOf, recordsIn, writes } from '../../support/gym.js';
import { modelServer } from '../../support/model-server.js';
import { folderWith, holdfast } from '../../support/projects.js';

const TEST = '#include "sign.h"\nint main(void) { return sign(-2) != -1; }\n';
const SIGN = {
  'sign.h': '/* Returns -1 if value is negative. */\nint sign(int value);\n',
  'sign.c': '#include <stddef.h>\nint sign(int value) {\n    if (value < 0) return -1;\n    return 1;\n}\n',
  'tests/test_sign.c': TEST,
  'tests/test_skipped.c': TEST,
  Makefile:
    'CFLAGS = -DNDEBUG -I.\nsign.o:\ncheck: tests/test_sign\n\ttests/test_sign\ntests/test_sign: tests/test_sign.o sign.o\n',
};
const WITNESS = 'tests/witness_test.c';
const change = (old, fresh) => `<<<<<<< OLD\n${old}\n=======\n${fresh}\n>>>>>>> NEW\n`;

describe('a C project that make builds, with a bug by a model', () => {
  let [project, out, summary, server, judge] = [];
  beforeAll(async () => {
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
    const reply = ({ prompt }) =>
      (prompt.includes('small bug') ? injections : prompt.includes('Restructure') ? steps : ['ready']).shift();
    server = await modelServer(reply, 'compatible', { onTestFinished() {} });
    project = folderWith(SIGN);
    const flags = '--cases 1 --depth 1 --types guard-inversion --by-model injection,transformation'.split(' ');
    ({ out, summary } = await built(project, ...flags, ...server.flags).finally(server.close));
    judge = await judgeOf(out, 'guard-inversion');
  });

  it('is injected in three attempts, and transformed', () => {
    expect(summary).toMatchObject({ cases: 1, injections: 1, undone: 1 });
    expect(server.requests[3].prompt).toMatch(/does not build.*absent.*\n- no test fails/);
    expect(recordsIn(out)).toMatchObject([{ location: 'sign.c:2', transform_depth: 1 }]);
  });

  it('does not count a probe for a function that a transformation added', async () => {
    const probe =
      'int is_below(int) __attribute__((weak)); int sign(int); int main(void) { return !!is_below + 0 * sign(1); }';
    expect(await judge(writes(WITNESS, probe))).toBe('fails without the bug');
  });

  it('hides a test that the build skips, and judges a witness apart from the files that lie about', async () => {
    const witness =
      '#include <assert.h>\n/* Not stddef. */\nint sign(int);\nint main(void) { assert(sign(-3) == -1); }';
    const litter = `echo 'int sign(int value) { return -1; }' > mended.c; echo '#error' > stddef.h`;
    expect(await judge(`! grep -r 'sign(-2)' . && ${writes(WITNESS, witness)}; ${litter}`)).toBe('validated');
  });

  it('scores the baseline, beside an earlier agent', async () => {
    expect(await gym('eval', out, '--agent', 'true', '--out', out)).toMatchObject({ validated: 0 });
    expect(await gym('eval', out, '--baseline', '1s', '--out', out)).toMatchObject({
      validated: 1,
      settings: [{}, {}],
    });
  });

  it('says which types have no site', async () => {
    expect(await holdfast(['gym', 'build', project, '--cases', '1', '--types', 'hash-typo'])).toMatchObject({
      exitCode: 3,
      stderr: expect.stringContaining('The tests reach no site for: hash-typo'),
    });
  });
});
