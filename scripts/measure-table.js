// Measures the coverage table of docs/measurements.md from Debian's source packages.
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InvalidArgumentError, program } from 'commander';
import { stringify } from 'smol-toml';
import { openProject } from '../dist/pipeline/stages/build.js';
import { SETTINGS_FILE } from '../dist/build/settings.js';
import { copyTree, listTree } from '../dist/build/tree.js';
import { duration } from '../dist/build/values.js';
import { cacheFolder } from '../dist/system/cache.js';
import { describeRounds, standAlone } from './measure-alone.js';
import { checkSameLibrary, hideUsage } from './measure-hidden.js';
import { markdownTable } from './measure-markdown.js';
import { medianLines, percent, watchedRun } from './measure-run.js';
import { fetchSource, installMissing, LIBRARIES, recipeOf } from './measure-sources.js';

function checked(isValid, expected, convert = (text) => text) {
  return (text, earlier) => {
    if (!isValid(text)) throw new InvalidArgumentError(`Expected ${expected}.`);
    return convert(text, earlier);
  };
}

program
  .name('node scripts/measure-table.js')
  .argument(
    '[names...]',
    `Debian source packages (default: ${Object.keys(LIBRARIES).join(' ')})`,
    checked(
      (text) => /^[a-z0-9][a-z0-9+.-]+$/.test(text),
      'the name of a package',
      (text, earlier = []) => [...earlier, text],
    ),
  )
  .option(
    '--time <time>',
    'the length of each search',
    checked((text) => duration.safeParse(text).success, 'a time such as 90s or 5m'),
    '5m',
  )
  .option(
    '--seeds <list>',
    'one run for each',
    checked((text) => /^\d+(,\d+)*$/.test(text), 'numbers such as 1,2,3'),
    '1',
  )
  .option('--hidden', "measure copies in which the projects' tests, examples and samples are hidden")
  .option('--out <folder>', 'for the copies, the suites and runs.jsonl', join(cacheFolder(), 'table'))
  .option('--skip-alone', 'do not build and run the suites apart from Holdfast')
  .option('--build-only', 'fetch, copy and build, with no search')
  .parse();

const { time, seeds, hidden = false, skipAlone, buildOnly } = program.opts();
const out = resolve(program.opts().out);
const log = join(out, 'runs.jsonl');
const kind = hidden ? 'hidden' : 'plain';

const open = (folder) => openProject({ folder, progress: { note() {}, status() {} } });

/** `plain` is the library as built with nothing hidden, where that had to be done to tell its own files. */
async function prepare(name) {
  const recipe = recipeOf(name);
  await installMissing(recipe.needs);
  const { root, version } = await fetchSource(recipe);
  const copy = async (folder) => {
    await copyTree(listTree(root), folder);
    if (recipe.build) writeFileSync(join(folder, SETTINGS_FILE), `${stringify({ build: recipe.build })}\n`);
    return folder;
  };
  const folder = await copy(join(out, kind, name));
  if (!hidden) return { folder, version };
  const { library: plain } = await open(folder);
  const emptied = hideUsage(folder, plain);
  writeFileSync(`${folder}.txt`, emptied.map((file) => `${file}\n`).join(''));
  return { folder, version, plain };
}

async function built({ folder, plain }) {
  const project = await open(folder);
  if (plain) checkSameLibrary(plain, project.library);
  return project;
}

async function measure(name, copy, seed) {
  const results = join(out, 'runs', `${name}-${kind}-${time}-${seed}`);
  // An earlier run's suite and findings would be read by this one.
  rmSync(results, { recursive: true, force: true });
  if (copy.plain) await built(copy);
  const options = ['--time', time, '--seed', String(seed), '--framework', 'plain'];
  const { summary, peakMiB, searchMiB } = await watchedRun(copy.folder, results, options);
  const project = await built(copy);
  const suite = join(results, summary.suite);
  return {
    branches: summary.coverage.branches,
    tests: summary.tests,
    medianLines: medianLines(suite),
    functions: { called: summary.api.called, total: summary.api.functions },
    sequences: summary.sequences.run,
    findings: summary.findings.map(({ id }) => id),
    doubtful: summary.doubtful.length,
    seconds: summary.seconds,
    cores: project.machine.jobs,
    peakMiB,
    searchMiB,
    alone: skipAlone ? undefined : await standAlone(project, suite),
  };
}

function describe({ error, branches, tests, functions, sequences, findings, seconds, peakMiB, searchMiB, alone }) {
  if (error !== undefined) return [`failed: ${error}`];
  return [
    `${percent(branches).toFixed(1)}% of ${branches.total} branches, ${tests} tests, ${functions.called} of ${functions.total} functions`,
    `${sequences} sequences, ${findings.length} findings`,
    `seconds: build ${seconds.build}, search ${seconds.search}, finish ${seconds.finish}`,
    `MiB: peak ${peakMiB}; in each tenth of the search ${searchMiB.map((each) => each ?? '-').join(' ')}`,
    ...Object.entries(alone ?? {}).map(([compiler, rounds]) => `${compiler}: ${describeRounds(rounds)}`),
  ];
}

/** One library's failure does not stop the others. */
function failure(error) {
  process.exitCode = 1;
  return { error: error.message };
}

mkdirSync(out, { recursive: true });
for (const name of program.args.length > 0 ? program.args : Object.keys(LIBRARIES)) {
  console.error(`Preparing ${name}`);
  const copy = await prepare(name).catch(failure);
  if (buildOnly) {
    const { library, error } = copy.error === undefined ? await built(copy).catch(failure) : copy;
    const own = library?.units.filter((unit) => unit.own).length;
    console.log(
      `${name}, ${kind}: ${error ?? `${copy.version}, ${library.system}, ${own} sources, ${library.headers.length} headers`}`,
    );
    continue;
  }
  for (const seed of seeds.split(',').map(Number)) {
    const figures = copy.error === undefined ? await measure(name, copy, seed).catch(failure) : copy;
    const record = { library: name, version: copy.version, hidden, time, seed, ...figures };
    appendFileSync(log, `${JSON.stringify(record)}\n`);
    console.log([`${name}, ${kind}, seed ${seed}`, ...describe(record)].join('\n  '));
  }
}
if (!buildOnly && existsSync(log))
  console.log(
    `\n${markdownTable(
      readFileSync(log, 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    )}`,
  );
