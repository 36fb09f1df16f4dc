// Takes Holdfast to Debian's libraries as a new user would: `run`, and then `check`.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { program } from 'commander';
import { execa } from 'execa';
import { stringify } from 'smol-toml';
import { SETTINGS_FILE } from '../dist/build/settings.js';
import { cacheFolder } from '../dist/system/cache.js';
import { packageFile } from '../dist/system/files.js';
import { percent } from './measure-run.js';
import { fetchSource, installMissing } from './measure-sources.js';

/** By source package. `needs` are Debian packages that its build asks for, and `build` goes into holdfast.toml. */
const STRANGERS = {
  ...{ jansson: {}, 'json-c': {}, utf8proc: {}, libyaml: {}, libogg: {} },
  ...{ pugixml: {}, snappy: {}, libjsoncpp: {}, cpptoml: {} },
  ...{
    fribidi: {},
    libpsl: {
      needs: ['publicsuffix', 'libidn2-dev', 'libunistring-dev'],
      build: {
        options: [
          '-Dpsl_file=/usr/share/publicsuffix/public_suffix_list.dat',
          '-Dpsl_testfile=/usr/share/publicsuffix/test_psl.txt',
        ],
      },
    },
    libcsv: {},
    libmd: {},
    popt: {},
  },
  ...{ xxhash: {}, lz4: {}, bzip2: {}, 'http-parser': {}, libtommath: {}, libdeflate: {} },
};

program
  .name('node scripts/measure-strangers.js')
  .argument('[names...]', 'Debian source packages', Object.keys(STRANGERS))
  .option('--time <time>', 'the length of each search', '20s')
  .option('--out <folder>', 'for the copies and their suites', join(cacheFolder(), 'strangers'))
  .parse();
const { time, out } = program.opts();

async function holdfast(folder, ...args) {
  const command = [packageFile('dist/cli/main.js'), ...args, '--json'];
  const { stdout, stderr, exitCode } = await execa(process.execPath, command, { cwd: folder, reject: false });
  writeFileSync(`${folder}.${args[0]}.log`, stderr);
  if (exitCode > 1) throw new Error(stderr.slice(stderr.indexOf('holdfast: ')).replaceAll('\n', ' '));
  return { ...JSON.parse(stdout), system: /^Built \S+ with (\S+):/m.exec(stderr)?.[1] };
}

async function measure(name) {
  const { needs = [], build } = STRANGERS[name] ?? {};
  await installMissing(needs);
  const { root, version } = await fetchSource({ source: name });
  const folder = resolve(out, name);
  rmSync(folder, { recursive: true, force: true });
  await execa('cp', ['-a', root, folder]);
  if (build) writeFileSync(join(folder, SETTINGS_FILE), `${stringify({ build })}\n`);
  const { system, api, tests, coverage, findings, seconds, framework } = await holdfast(folder, 'run', '--time', time);
  const { passed } = await holdfast(folder, 'check');
  return [
    `${name} ${version.replace(/^\d+:|[-+].*/g, '')}`,
    system,
    existsSync(join(folder, SETTINGS_FILE)) ? Object.keys(build).length + 1 : 0,
    `${api.called} of ${api.functions}`,
    `${passed} of ${tests}${framework === 'plain' ? '' : ` (${framework})`}`,
    `${percent(coverage.branches).toFixed(0)}%`,
    findings.length,
    Math.round(seconds.build + seconds.search + seconds.finish),
  ];
}

const row = (cells) => console.log(`| ${cells.join(' | ')} |`);
mkdirSync(out, { recursive: true });
row([
  'Library',
  'Built with',
  'Lines of settings',
  'Functions called',
  'Tests that pass',
  'Branches',
  'Findings',
  'Seconds',
]);
for (const name of program.processedArgs[0])
  row(
    await measure(name).catch((error) => {
      process.exitCode = 1;
      return [name, `failed: ${error.message}`];
    }),
  );
