// `npm start`: runs Holdfast on an example library that has a bug, and shows the finding and its witness.
// It succeeds only if that bug, and nothing else, is listed. Its arguments go to `holdfast run`.
import { readFileSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { textBeside } from '../dist/store/finding-record.js';
import { DEFAULT_OUT } from '../dist/store/folder.js';
import { packageFile } from '../dist/system/files.js';

const LIBRARY = relative('.', packageFile('examples/money'));
const FAULTY = 'money_format';

const args = process.argv.slice(2);
const options = { out: { type: 'string', default: DEFAULT_OUT }, json: { type: 'boolean' }, time: { type: 'string' } };
const { out, json, time } = parseArgs({ args, options, strict: false }).values;
const show = json ? console.error : console.log;

function fail(reason, exitCode = 1) {
  console.error(`\nThe demo failed: ${reason}.`);
  process.exit(exitCode);
}

const summaryFile = join(String(out), 'summary.json');
const writtenAt = () => statSync(summaryFile, { throwIfNoEntry: false })?.mtimeMs;
const before = writtenAt();
const command = ['run', LIBRARY, ...(time ? [] : ['--runs', '20000']), ...args];
show(`$ holdfast ${command.join(' ')}`);
const { exitCode } = await execa(process.execPath, [packageFile('dist/cli/main.js'), ...command], {
  stdio: 'inherit',
  reject: false,
});
// Node itself ends with 1 on an uncaught error, so the exit code alone does not show that there is a finding.
if (exitCode > 1 || writtenAt() === before) fail('the run did not finish', exitCode || 1);

const { findings, doubtful, failures } = JSON.parse(readFileSync(summaryFile, 'utf8'));
const bug = findings.find(({ functions }) => functions.includes(FAULTY));
if (!bug) fail(`the bug in ${FAULTY} is not among the findings. If you have mended it, that is as it should be`);

const contents = (name) => readFileSync(join(out, name), 'utf8');
const source = contents(bug.witness);
show(`\n===== The witness, ${join(out, bug.witness)}\n\n${source.slice(Math.max(0, source.indexOf('int main')))}`);
show(`===== The finding, ${join(out, textBeside(bug.witness))}\n\n${contents(textBeside(bug.witness))}`);

const others = [...findings, ...doubtful].filter((each) => each !== bug).map(({ id }) => id);
if (others.length > 0) fail(`the library has one bug, and the run also lists ${others.join(', ')}`);
if (failures.length > 0) fail('the suite of an earlier run no longer passes');
show(`That bug is there on purpose, and nothing crashes. ${join(LIBRARY, '../README.md')} explains it.`);
