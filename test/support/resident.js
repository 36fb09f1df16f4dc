// Runs one command line after another, so that the tests share loaded modules and optimised code.
import { runCommandLine } from '../../dist/cli/command-line.js';

const calm = { defer: () => new AbortController().signal };

process.on('disconnect', () => process.exit());
process.on('message', (request) => void answer(request));

async function answer({ args, cwd, env }) {
  process.chdir(cwd);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  const printed = { stdout: '', stderr: '', all: '' };
  for (const name of ['stdout', 'stderr'])
    process[name].write = (text) => {
      printed[name] += text;
      printed.all += text;
      return true;
    };
  const exitCode = await runCommandLine(args, calm);
  const texts = Object.entries(printed).map(([name, text]) => [name, text.replace(/\n$/, '')]);
  process.send({ exitCode, ...Object.fromEntries(texts) });
}
