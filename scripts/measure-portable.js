// Writes a suite for each of Debian's libraries, and builds it with the library's sources as for other platforms.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { program } from 'commander';
import { openProject } from '../dist/pipeline/stages/build.js';
import { runConfined } from '../dist/system/sandbox.js';
import { programsIn, watchedRun } from './measure-run.js';
import { fetchSource, installMissing, recipeOf } from './measure-sources.js';

const PLATFORMS = {
  '-m32': ['gcc', '-O2', '-m32', '-idirafter', '/usr/include/x86_64-linux-gnu'],
  '-funsigned-char': ['gcc', '-O2', '-funsigned-char'],
  MinGW: ['x86_64-w64-mingw32-gcc', '-O2'],
};

program
  .name('node scripts/measure-portable.js')
  .argument('[names...]', 'Debian source packages', ['cjson', 'zlib'])
  .option('--time <time>', 'the length of each search', '30s')
  .parse();

await installMissing(['gcc-mingw-w64-x86-64-win32']);
for (const name of program.processedArgs[0]) {
  const { root, version } = await fetchSource(recipeOf(name));
  const out = mkdtempSync(join(tmpdir(), 'holdfast-portable-'));
  const { summary } = await watchedRun(root, out, ['--time', program.opts().time, '--framework', 'plain']);
  const { machine, library } = await openProject({ folder: root, progress: { note() {}, status() {} } });
  const suite = join(out, 'suite');
  const run = (...command) => runConfined(machine.sandbox, { command, cwd: out, read: [library.home], write: [out] });
  const guarded = programsIn(suite).flatMap(
    (file) => readFileSync(join(suite, file), 'utf8').match(/^#if .*LONG_MAX/gm) ?? [],
  ).length;
  console.log(`${name} ${version}: ${summary.tests} tests, ${guarded} of them under the platform's guard`);
  for (const [platform, compiler] of Object.entries(PLATFORMS)) {
    const errors = [];
    const succeeds = async (...command) => {
      const { ok, output } = await run(...command);
      if (!ok) errors.push(/^.*(error|FAIL).*/m.exec(output)?.[0] ?? output.slice(-200));
      return ok;
    };
    for (const [at, { file, flags }] of library.units.entries())
      await succeeds(...compiler, '-w', ...flags, '-c', file, '-o', `${at}.o`);
    const rest = [
      ...library.includes.map((folder) => `-I${folder}`),
      ...library.units.map((_, at) => `${at}.o`),
      '-lm',
      '-o',
      'tests.exe',
    ];
    for (const file of programsIn(suite))
      if (
        (await succeeds(...compiler, '-Werror=implicit-function-declaration', join(suite, file), ...rest)) &&
        platform !== 'MinGW'
      )
        await succeeds('./tests.exe');
    console.log(
      `  ${platform}: ${errors.length > 0 ? errors.join('\n    ') : platform === 'MinGW' ? 'compiles and links' : 'passes'}`,
    );
    if (errors.length > 0) process.exitCode = 1;
  }
  rmSync(out, { recursive: true });
}
