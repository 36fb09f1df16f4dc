// node scripts/record.js [NAME...] records libraries of examples/ or test/libraries/ for the unit tests.
// With no name it takes every recording again, which is needed when the shape of an API, a contract or a trace changes.
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { parse } from 'node:path';
import { stringify } from 'devalue';
import { withRunner } from '../dist/exec/harness/runner.js';
import { openSubject } from '../dist/pipeline/stages/analyze.js';
import { planFor } from '../dist/pipeline/stages/search.js';
import { search } from '../dist/search/search.js';
import { packageFile } from '../dist/system/files.js';
import { SILENT } from '../dist/system/progress.js';

const SEARCHED = 6000;
const KEPT = 40;
const home = packageFile('test/recorded');

async function record(name) {
  const folder = [`examples/${name}`, `test/libraries/${name}`].map(packageFile).find(existsSync);
  if (!folder) throw new Error(`Neither examples/ nor test/libraries/ has a library called ${name}.`);
  const subject = await openSubject({ folder, progress: SILENT, flags: { runs: String(SEARCHED), jobs: '1' } });
  const { spec, corpus } = await search(subject.spec, planFor(subject));
  const stride = Math.ceil(corpus.entries.length / KEPT);
  const sequences = corpus.entries.filter((_, index) => index % stride === 0).map(({ sequence }) => sequence);
  const traces = await withRunner(subject.harness, (runner) => runner.trace(spec, sequences));
  const { hints, choices } = subject;
  const runs = sequences.map((sequence, index) => ({ sequence, trace: traces[index] }));
  const recording = { api: spec.api, guessed: subject.spec.contracts, learned: spec.contracts, hints, choices, runs };
  writeFileSync(`${home}/${name}.devalue`, `${stringify(recording)}\n`);
}

mkdirSync(home, { recursive: true });
const names = process.argv.length > 2 ? process.argv.slice(2) : readdirSync(home).map((file) => parse(file).name);
for (const name of names) await record(name);
