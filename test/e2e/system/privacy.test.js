import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, describe, expect, test } from 'vitest';
import { packageFile } from '../../../src/system/files.js';
import { Repository } from '../../../src/system/git.js';
import { openMachine } from '../../../src/system/machine.js';
import { usesOf } from '../../../src/system/watch.js';
import { runConfined } from '../../../src/system/sandbox.js';
import { askReader } from '../../../src/source/ask-reader.js';
import { usedPart } from '../../../src/build/used-part.js';
import { contentsOf, folderWith, holdfast } from '../../support/projects.js';
import { repositoryWith } from '../../support/repositories.js';

const SOURCE = 'int half(int value) { return value / 2; }\n';
const modeOf = (path) => statSync(path).mode & 0o777;

test("a cache with open modes is closed, and the rest of its folder stays the user's", async () => {
  const own = { 'notes/a': 'mine', 'scratch/drafts/a': 'mine', 'builds/nightly/a': 'mine' };
  const cache = folderWith({ ...own, 'answers/model/a': 'prompt' });
  for (const folder of ['.', 'notes', 'answers', 'builds']) chmodSync(join(cache, folder), 0o755);
  await holdfast(['api', 'nowhere'], { env: { HOLDFAST_CACHE: cache } });
  const open = ['.', ...readdirSync(cache)].filter((folder) => modeOf(join(cache, folder)) !== 0o700);
  expect(open).toEqual(['.', 'notes']);
  await holdfast(['cache', '--clear', '--answers'], { env: { HOLDFAST_CACHE: cache } });
  expect(contentsOf(cache)).toEqual(own);
});

const top = folderWith();
const at = (path) => {
  mkdirSync(dirname(join(top, path)), { recursive: true });
  return join(top, path);
};
beforeAll(() => {
  cpSync(process.execPath, at('versions/20/bin/node'));
  symlinkSync('versions/20', at('current'));
  for (const part of ['dist', 'runtime', 'package.json'])
    cpSync(packageFile(part), at(`holdfast/${part}`), { recursive: true });
  symlinkSync(packageFile('node_modules'), at('holdfast/node_modules'));
  symlinkSync('../holdfast/dist/cli/main.js', at('bin/holdfast'));
});

describe.each(['bubblewrap', 'landlock'])('under %s', (sandbox) => {
  const outside = join(folderWith({ 'key.h': '#define HAS_KEY\nint vault_key(void);\n' }), 'key.h');

  test.each(['sites', 'facts'])('the reader of %s sees no file outside the library', async (topic) => {
    const text = `${SOURCE}#include "${outside}"\n#ifdef HAS_KEY\nint leaked(int a) { return a * 77; }\n#endif\n`;
    const [home, machine] = [folderWith({ 'a.c': text }), await openMachine(1, sandbox)];
    const units = [{ file: join(home, 'a.c'), flags: [] }];
    const question = topic === 'sites' ? units : { home, root: home, units };
    const lines = async (read) => {
      const answer = await askReader(machine, { home }, topic, question, read);
      return [...new Set(answer.methods?.map(({ firstLine }) => firstLine) ?? answer[0].map(({ line }) => line))];
    };
    expect([await lines([]), await lines([outside])]).toEqual([[1], [1, 4]]);
  });

  test('a header that includes such a file is left out, also with Node and Holdfast behind links', async () => {
    const library = folderWith({
      'half.c': `${SOURCE}int vault_key(void) { return 1; }\n`,
      'half.h': `int half(int value); /* ${sandbox} */\n`,
      'more.h': `#include "${outside}"\n`,
      'holdfast.toml': '[build]\nheaders = ["*.h"]\n',
    });
    const args = ['--no-opt', at('bin/holdfast'), 'contracts', library, '--sandbox', sandbox, '--runs', '1'];
    const { all } = await execa(at('current/bin/node'), args, { all: true, cwd: top });
    expect(all).toMatch(/Left out more.h[^]*Found 1 function/);
    expect(all).not.toContain('vault_key');
  });

  test('a watched build tells the files that it reads from those that it only asks about', async () => {
    const folder = folderWith({
      Makefile: 'out/all: manual.1 step\n\t./step > $@ && cat near/table >> $@\n',
      ...{ 'manual.1': 'text', step: '#!/bin/sh\n', 'data/table': '1', 'out/other': '', 'notes/private': 'x' },
    });
    chmodSync(join(folder, 'step'), 0o755);
    symlinkSync('data', join(folder, 'near'));
    const uses = await usesOf(await openMachine(1, sandbox), folder, async (watched) => {
      const job = { command: ['make'], cwd: folder, write: [folder] };
      expect(await runConfined(watched.sandbox, job)).toMatchObject({ ok: true });
    });
    expect(usedPart(folder, uses)).toEqual({
      root: folder,
      files: ['Makefile', 'data/table', 'manual.1', 'out/all', 'step'],
      blanks: ['manual.1'],
      links: ['near'],
      folders: ['data', 'out'],
    });
  });
});

test("neither a link that the build makes nor an install rule brings in a file of the user's", async () => {
  const outside = join(folderWith({ 'key.h': '/** Never share this. */\nint half(int value);\n' }), 'key.h');
  const library = folderWith({
    'half.c': SOURCE,
    'half.h': 'int half(int value);\n',
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.14)
project(half C)
add_library(half half.c)
file(CREATE_LINK ${outside} \${CMAKE_SOURCE_DIR}/linked.h SYMBOLIC)
install(FILES half.h linked.h ${outside} DESTINATION include)
`,
  });
  const { exitCode } = await holdfast(['init', library]);
  expect([exitCode, contentsOf(library)['holdfast.toml']]).toEqual([
    0,
    expect.stringContaining('\nheaders = ["half.h"]'),
  ]);
});

test("a revision is exported without git's filters, which could run its scripts", async () => {
  const [mark, copy] = [join(folderWith(), 'ran'), join(folderWith(), 'copy')];
  const folder = repositoryWith({ '.gitattributes': '*.c filter=tidy\n', 'a.c': SOURCE });
  for (const [key, value] of Object.entries({ smudge: `touch ${mark}; cat`, required: 'true' }))
    await execa('git', ['config', `filter.tidy.${key}`, value], { cwd: folder });
  await (await Repository.at(folder)).export('HEAD', copy);
  expect([existsSync(mark), contentsOf(copy)['a.c']]).toEqual([false, SOURCE]);
});
