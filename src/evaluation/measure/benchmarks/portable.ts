// Writes a suite for each library, and builds it with the library's sources as for other platforms.
import { join } from 'node:path';
import type { Project } from '../../../pipeline/stages/build.js';
import { runConfined } from '../../../system/sandbox.js';
import { type Benchmark, openResults, timeOption } from '../benchmark.js';
import { installPackages } from '../debian.js';
import { buildLibrary, copyLibrary, defaultLibraries, LIBRARIES_HELP } from '../libraries.js';
import { matchesIn, programsIn } from '../suite-figures.js';
import { watchedRun } from '../usage.js';

const PLATFORMS = [
  { name: '-m32', compiler: ['gcc', '-O2', '-m32', '-idirafter', '/usr/include/x86_64-linux-gnu'], runsHere: true },
  { name: '-funsigned-char', compiler: ['gcc', '-O2', '-funsigned-char'], runsHere: true },
  { name: 'MinGW', compiler: ['x86_64-w64-mingw32-gcc', '-O2'], runsHere: false },
];

/** The first error, if there is one. */
async function errorOn(
  { compiler, runsHere }: (typeof PLATFORMS)[number],
  { machine, library }: Project,
  suite: string,
  folder: string,
): Promise<string | undefined> {
  const linked = [...library.includes.map((each) => `-I${each}`), ...library.units.map((_, at) => `${at}.o`), '-lm'];
  const commands = [
    ...library.units.map(({ file, flags }, at) => [...compiler, '-w', ...flags, '-c', file, '-o', `${at}.o`]),
    ...programsIn(suite).flatMap((file) => [
      [...compiler, '-Werror=implicit-function-declaration', join(suite, file), ...linked, '-o', 'tests.exe'],
      ...(runsHere ? [['./tests.exe']] : []),
    ]),
  ];
  for (const command of commands) {
    const { ok, output } = await runConfined(machine.sandbox, {
      command,
      cwd: folder,
      read: [library.home],
      write: [folder],
    });
    if (!ok) return /^.*(error|FAIL).*/m.exec(output)?.[0] ?? `${command.join(' ')} failed`;
  }
  return undefined;
}

export const portable: Benchmark = (command) =>
  command('portable', 'whether the suites of C libraries build and pass as for other platforms')
    .argument('[libraries...]', LIBRARIES_HELP, defaultLibraries('portable'))
    .option('--time <time>', 'the length of each search', timeOption, '30s')
    .action(async (names, { time, out }) => {
      await installPackages(['gcc-mingw-w64-x86-64-win32']);
      const results = openResults(out, 'portable', { time });
      const rows = await results.measureEach(names, async (name, folder) => {
        const { root, title } = await copyLibrary(name, folder);
        const { summary, suite } = await watchedRun(root, folder, ['--time', time, '--framework', 'plain']);
        const project = await buildLibrary(root);
        const outcomes: string[] = [];
        for (const platform of PLATFORMS) {
          const error = await errorOn(platform, project, suite, folder);
          if (error !== undefined) throw new Error(`${platform.name}: ${error}`);
          outcomes.push(`${platform.name} ${platform.runsHere ? 'passes' : 'compiles and links'}`);
        }
        return { title, tests: summary.tests, guarded: matchesIn(suite, /^#if .*LONG_MAX/gm).length, outcomes };
      });
      results.print(rows, {
        Library: ({ title }) => title,
        Tests: ({ tests }) => tests,
        "Under the platform's guard": ({ guarded }) => guarded,
        Platforms: ({ outcomes }) => outcomes.join(', '),
      });
    });
