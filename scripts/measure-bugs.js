// Takes the figures of docs/measurements.md for the libraries and bugs under benchmarks/.
// Usage: node scripts/measure-bugs.js bugs|clean|witness|witness-fixed [options for the command]
// With `--jobs 1`, as many runs go side by side as there are cores.
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { execa } from 'execa';
import pMap from 'p-map';
import { runWitness } from '../dist/findings/run-witness.js';
import { statusOf } from '../dist/findings/witness-outcome.js';
import { openProject } from '../dist/pipeline/stages/build.js';
import { buildVariant } from '../dist/build/variants.js';
import { packageFile } from '../dist/system/files.js';

const MODES = ['bugs', 'clean', 'witness', 'witness-fixed'];
const SEEDS = [1, 2, 3, 4, 5];
const [mode, ...options] = process.argv.slice(2);
const concurrency = options.join(' ').includes('--jobs 1') ? availableParallelism() : 1;
const work = mkdtempSync(join(tmpdir(), 'holdfast-measure-'));
const libraries = readdirSync(packageFile('benchmarks/libraries')).map((name) =>
  packageFile(`benchmarks/libraries/${name}`),
);
process.env.HOLDFAST_CACHE = join(work, 'cache');

async function run(library, ...more) {
  const job = mode.startsWith('witness') ? 'witness' : 'run';
  const out = mkdtempSync(join(work, 'out-'));
  const command = [packageFile('dist/cli/main.js'), job, library, '--json', '--out', out, ...options, ...more];
  const { stdout, stderr, exitCode } = await execa(process.execPath, command, { reject: false });
  if (exitCode > 1 || stdout === '') throw new Error(stderr);
  return { ...JSON.parse(stdout), out };
}

async function statusOn(folder, witness) {
  const { machine, library } = await openProject({ folder, progress: { note() {}, status() {} } });
  const site = { machine, library, folder: mkdtempSync(join(work, 'witness-')), seconds: 10 };
  cpSync(witness, join(site.folder, 'witness.c'));
  return statusOf(
    await runWitness({ ...site, variant: await buildVariant(machine, library, 'sanitized') }, { file: 'witness.c' }),
  );
}

/** A bug counts as found if a witness fails on the buggy library and ends with status 0 on the clean one. */
async function hunt({ clean, id, file, from, to, symptom }) {
  const buggy = join(work, id, basename(clean));
  cpSync(clean, buggy, { recursive: true });
  const parts = readFileSync(join(buggy, file), 'utf8').split(from);
  if (parts.length !== 2) throw new Error(`${id} does not apply`);
  writeFileSync(join(buggy, file), parts.join(to));
  const { findings, out } = await run(
    buggy,
    ...({ witness: ['--report', symptom], 'witness-fixed': ['--report', symptom, '--fixed', clean] }[mode] ?? []),
  );
  const proofs = [];
  for (const finding of findings) {
    const witness = join(out, finding.witness);
    if (
      (await statusOn(buggy, witness)) === 'fails' &&
      ['passes', 'does not apply'].includes(await statusOn(clean, witness))
    )
      proofs.push(finding.id);
  }
  console.log(
    `${proofs.length > 0 ? 'found ' : 'missed'} ${basename(clean)} ${id}: ${proofs.length} of ${findings.length} findings`,
  );
  return { library: basename(clean), isFound: proofs.length > 0, findings: findings.length, proofs: proofs.length };
}

async function measureBugs() {
  const bugs = libraries.flatMap((clean) =>
    JSON.parse(readFileSync(packageFile(`benchmarks/bugs/${basename(clean)}.json`), 'utf8')).bugs.map((bug) => ({
      ...bug,
      clean,
    })),
  );
  const results = await pMap(bugs, hunt, { concurrency });
  const total = (key) => results.reduce((sum, result) => sum + Number(result[key]), 0);
  console.log(
    `${total('isFound')} of ${bugs.length} bugs found. ${total('proofs')} of ${total('findings')} findings had a witness that tells the versions apart.`,
  );
}

async function measureClean() {
  const runs = libraries.flatMap((library) => SEEDS.map((seed) => ({ library, seed })));
  const check = async ({ library, seed }) => {
    const { findings, doubtful } = await run(library, '--seed', String(seed));
    console.log(
      `${basename(library)}, seed ${seed}: ${findings.length} findings, ${doubtful.length} doubtful`,
      ...findings.map(({ id }) => id),
    );
  };
  await pMap(runs, check, { concurrency });
}

try {
  if (!MODES.includes(mode)) throw new Error(`Say one of ${MODES.join(', ')}.`);
  await (mode === 'clean' ? measureClean() : measureBugs());
} finally {
  rmSync(work, { recursive: true, force: true });
}
