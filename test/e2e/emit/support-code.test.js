// The helpers of the suite's headers, where a program cannot count on today's headers being there.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { supportFiles } from '../../../src/emit/suite.js';
import { supportFor } from '../../../src/emit/support-code.js';
import { completedHeaders } from '../../../src/pipeline/stages/verify/edited-headers.js';
import { saveSuite } from '../../../src/store/suite.js';
import { SuiteFolder } from '../../../src/store/suite-folder.js';
import { openMachine } from '../../../src/system/machine.js';
import { runConfined } from '../../../src/system/sandbox.js';
import { folderWith } from '../../support/projects.js';
import { released } from '../../support/released.js';

const HEADER = 'holdfast_data.h';
const NEW_TEST = `#include "${HEADER}"
int main(void) {
    char *item = (char *)test_heap_copy("item");
    test_log_call();
    test_log_bytes(item, 2);
    free(item);
    return strcmp(test_take_log(), "(it)");
}
`;

async function build(folder, ...args) {
  const { sandbox, toolchain } = await openMachine(1);
  const confined = (...command) => runConfined(sandbox, { command, cwd: folder, write: [folder] });
  const { output } = await confined(toolchain.clang, '-Wall', ...args);
  return { output, run: async () => (await confined('./a.out')).exitCode };
}

/** Saves a test that needs new helpers into the suite of an earlier release, as `holdfast unit` does. */
async function saveNewTest(out) {
  const [notes, files] = [[], { 'test_new.c': NEW_TEST, ...supportFiles() }];
  const note = (line) => notes.push(line);
  const completed = completedHeaders(new SuiteFolder(join(out, 'suite')), files, { note });
  const draft = { files: { ...files, ...completed }, edited: Object.keys(completed), units: { 'test_new.c': {} } };
  await saveSuite(out, draft, false, note);
  return { notes, header: readFileSync(join(out, 'suite', HEADER), 'utf8') };
}

test('an edited header of an earlier release keeps its text, and gains once the helpers that new tests need', async () => {
  const { out, change } = released();
  change(`out/suite/${HEADER}`, '#include <stdio.h>', '#include <stdio.h> /* naïve, but mine */');
  const mine = readFileSync(join(out, 'suite', HEADER), 'utf8');
  const { header, notes } = await saveNewTest(out);
  expect(header.slice(0, mine.length)).toBe(mine);
  expect(header).not.toContain('int test_pipe(');
  expect(notes).toEqual([expect.stringContaining('added at its end')]);
  const { output, run } = await build(join(out, 'suite'), 'test_new.c');
  expect([output, await run()]).toEqual(['', 0]);
  expect((await saveNewTest(out)).header).toBe(header);
});

test('a header of an earlier release that is not edited is replaced', async () => {
  expect(await saveNewTest(released().out)).toEqual({ notes: [], header: supportFiles()[HEADER] });
});

test('each helper compiles with what is picked for it alone', async () => {
  const names = Object.values(supportFiles('framework'))
    .slice(0, 2)
    .flatMap((text) => [...text.split('#ifndef HOLDFAST_DECL')[0].matchAll(/^\w.*\b(test_\w+)\(/gm)])
    .map(([, name]) => name);
  const includes = ['fcntl', 'setjmp', 'stdio', 'stdlib', 'string', 'unistd'].map((each) => `#include <${each}.h>`);
  const programs = names.map((name) => {
    const code = `void (*used)(void) = (void (*)(void))${name};`;
    return [`${name}.c`, [...includes, ...supportFor(code), code].join('\n')];
  });
  const folder = folderWith(Object.fromEntries(programs));
  expect(names.length).toBeGreaterThan(40);
  expect((await build(folder, '-fsyntax-only', '-Wno-unused', ...programs.map(([file]) => file))).output).toBe('');
});
