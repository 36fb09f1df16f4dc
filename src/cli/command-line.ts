// The commands and their options.
import { readFileSync } from 'node:fs';
import { Command, CommanderError, Option, type OptionValues } from '@commander-js/extra-typings';
import { withoutPasswords } from '../distributed/address.js';
import { explain, HoldfastError } from '../system/errors.js';
import { refuseOtherHosts } from '../system/host.js';
import { packageFile } from '../system/files.js';
import {
  apiCommand,
  cacheCommand,
  checkCommand,
  contractsCommand,
  diffCommand,
  doctorCommand,
  historyCommand,
  initCommand,
  mcpCommand,
  mutantsCommand,
  reportCommand,
  runCommand,
  speedCommand,
  triageCommand,
  unitCommand,
  witnessCommand,
  workerCommand,
} from './commands.js';
import { addExamples } from './examples.js';
import type { Interruption } from './interruption.js';

const { version } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as { version: string };

type Finish = (exitCode: number) => void;

const SANDBOX = ['--sandbox <name>', 'auto, bubblewrap, landlock or none (default: auto)'] as const;

const QUEUE = [
  '--queue <url>',
  'share the work with `holdfast worker` processes, through redis://HOST or rediss://HOST',
] as const;
const QUEUE_WAIT = [
  '--queue-wait <time>',
  'how long to wait for a worker or the server (default: 10s at first, then 10m)',
] as const;

const shared = <Args extends unknown[], Options extends OptionValues>(command: Command<Args, Options>) =>
  command.option(...QUEUE).option(...QUEUE_WAIT);

const onProject = (parent: Command, name: string, description: string) =>
  parent
    .command(name)
    .description(description)
    .argument('[dir]', "the library's source folder", '.')
    .option('--jobs <n>', 'parallel workers (default: one per core)')
    .option('--json', 'print the result as one JSON document');

const onLibrary = (parent: Command, name: string, description: string) =>
  onProject(parent, name, description).option(...SANDBOX);

const withBudget = <Args extends unknown[], Options extends OptionValues>(
  command: Command<Args, Options>,
  usual = '60s',
) =>
  command
    .option('--time <time>', `the search budget, such as 90s, 5m or 2h (default: ${usual})`)
    .option('--runs <n>', 'stop after this many sequences instead, which makes the result repeatable')
    .option('--seed <n>', 'the random seed (default: 1)');

const searching = (parent: Command, name: string, description: string) =>
  withBudget(onLibrary(parent, name, description));

const withModel = <Args extends unknown[], Options extends OptionValues>(command: Command<Args, Options>) =>
  command
    .optionsGroup('With a language model:')
    .option('--model <provider:name>', 'openai, anthropic, google, or compatible for any OpenAI-style server')
    .option('--base-url <url>', "the server's address")
    .option('--strong-model <provider:name>', 'another model for contracts, invariants and reviews')
    .option('--strong-base-url <url>', "that model's server")
    .option('--max-requests <n>', 'send no more than this many requests (default: 200)')
    .option('--max-tokens <n>', 'spend no more than this many tokens')
    .option('--max-cost <amount>', 'spend no more than this, at the prices in holdfast.toml')
    .option('--public-only', 'send nothing of the library but its public headers and docs')
    .option('--offline', 'use only the answers in the cache');

function addSearches(program: Command, finish: Finish, interruption: Interruption): void {
  withModel(
    shared(searching(program, 'run', 'write a test suite, and look for bugs'))
      .option('--out <dir>', 'the output folder (default: ./holdfast-out)')
      .option(
        '--max-tests <n>',
        'keep only this many of the most valuable tests (default: 300 to 1000, by the library)',
      )
      .option('--fresh', 'start from nothing and replace the suite, instead of extending it')
      .option('--promises-only', 'leave out the invariants that were only mined or observed')
      .option('--strengthen', 'search as long again for tests that kill the mutants which the suite leaves alive')
      .option('--hold-out <n>', 'keep from that search the sample which `bench mutants --sample N` draws')
      .option('--only-missing', "keep only the tests that add coverage or kills to the project's own")
      .option('--test-command <command>', "a shell command that builds and runs the project's own tests")
      .option('--framework <name>', "plain, gtest, catch2 or doctest (default: the project's own, else plain)"),
  )
    .option('--dry-run', 'print what would be sent, and send nothing')
    .option('--without <parts>', 'leave out any of rules,feedback,examples,repair,chunks,knowledge,mined,docs,engine')
    .action(async (folder, flags) => finish(await runCommand(folder, flags, interruption)));

  onLibrary(program, 'check', 'build the library as it is now, and run a written suite against it')
    .option('--suite <path>', "the suite's folder (default: suite/ in the output folder)")
    .option('--out <dir>', 'the output folder (default: ./holdfast-out)')
    .option('--update', 'accept changes to observed values, and retire assertions whose quotation has left the docs')
    .option('--junit <file>', 'also write the results there, as JUnit XML')
    .action(async (folder, flags) => finish(await checkCommand(folder, flags)));

  withBudget(
    program
      .command('diff')
      .description('show how the behaviour of two versions differs, each difference with a witness')
      .argument('<base>', 'a git revision or a folder')
      .argument('[head]', 'the same (default: the working tree)')
      .option('--repo <dir>', "the library's folder in its repository", '.'),
  )
    .option('--jobs <n>', 'parallel workers (default: one per core)')
    .option('--out <dir>', 'the output folder (default: ./holdfast-out)')
    .option(...SANDBOX)
    .option('--json', 'print the result as one JSON document')
    .option(...QUEUE)
    .option(...QUEUE_WAIT)
    .optionsGroup('For CI:')
    .addOption(
      new Option('--fail-on <what>', 'what makes it exit with 1: any difference, only what is newly broken, or nothing')
        .choices(['difference', 'broken', 'never'] as const)
        .default('difference' as const),
    )
    .option('--base-settings', 'read holdfast.toml and the contracts from BASE alone')
    .option('--public', 'show no memory fault that BASE may have too')
    .action(async (base, head, flags) => finish(await diffCommand(base, head, flags, interruption)));

  withModel(
    shared(searching(program, 'witness', 'turn a bug report in plain words into a short program that shows the fault'))
      .requiredOption('--report <text>', 'what was called, what happened, and what should have')
      .option('--at <place>', 'where the fault seems to be: FUNCTION, FILE or FILE:LINE')
      .option('--fixed <version>', 'a git revision or a folder in which it is mended')
      .option('--doubtful', 'where there is no sure witness, give the likeliest doubtful one')
      .option('--out <dir>', 'the output folder (default: ./holdfast-out)'),
  ).action(async (folder, flags) => finish(await witnessCommand(folder, flags, interruption)));

  withModel(
    withBudget(
      shared(onLibrary(program, 'unit', 'write unit tests for a function, a class or a file, public or internal'))
        .option(
          '--focus <what>',
          'a FILE, FILE:LINE, folder, CLASS or FUNCTION. May be repeated (default: everything)',
          (typed, earlier?: string[]) => [...(earlier ?? []), typed],
        )
        .option('--diff [base]', 'only the methods that have changed since a revision or folder (default: HEAD)')
        .option('--list', 'print the focal methods with their complexity, and write nothing'),
      '5s for each method, up to 60s',
    )
      .option('--out <dir>', 'the output folder (default: ./holdfast-out)')
      .option('--framework <name>', "plain, gtest, catch2 or doctest (default: the project's own, else plain)"),
  )
    .option('--embeddings <provider:name>', 'retrieve docs by meaning: local, openai, google or compatible')
    .option('--embeddings-url <url>', "that model's server")
    .option('--dry-run', 'print what would be sent, and send nothing')
    .option(
      '--without <parts>',
      'leave out any of configuration,dependencies,intention,steps,guidelines,fixing,syntax-rules,compile-rules,model-fix,engine',
    )
    .action(async (folder, flags) => finish(await unitCommand(folder, flags, interruption)));
}

function addChores(program: Command, finish: Finish, interruption: Interruption): void {
  program
    .command('triage')
    .description("record your verdict on a finding, in the library's holdfast.contracts.toml")
    .argument('<id>', 'an open finding')
    .option('--known', 'it is real: expect it to fail, and keep it as a regression test once it is fixed')
    .option('--wrong', 'it is no bug: retire the rule behind it')
    .option('--fixed', 'it is fixed, in a way that keeps its witness from building or from getting to its end')
    .requiredOption('--why <text>', 'your reason')
    .option('--out <dir>', "that run's output folder (default: ./holdfast-out)")
    .option('--dir <dir>', "the library's folder, if it has moved since the run")
    .option('--json', 'print the result as one JSON document')
    .action(async (id, flags) => finish(await triageCommand(id, flags)));

  program
    .command('report')
    .description('list the open findings, and write report.html again')
    .option('--out <dir>', "that run's output folder (default: ./holdfast-out)")
    .option('--json', 'print the result as one JSON document')
    .action(async (flags) => finish(await reportCommand(flags)));

  program.commandsGroup('Setting up:');
  onLibrary(program, 'init', 'write a holdfast.toml from the guesses').action(async (folder, flags) =>
    finish(await initCommand(folder, flags)),
  );
  onLibrary(program, 'api', 'print the API that was found').action(async (folder, flags) =>
    finish(await apiCommand(folder, flags)),
  );
  searching(program, 'contracts', 'print what was learned about valid use, with the evidence').action(
    async (folder, flags) => finish(await contractsCommand(folder, flags)),
  );

  program
    .command('mcp')
    .description("serve MCP on stdio, so that a coding agent can do a model's work")
    .argument('[dir]', "the library's source folder", '.')
    .option('--out <dir>', 'the output folder (default: ./holdfast-out)')
    .option('--jobs <n>', 'parallel workers (default: one per core)')
    .option(...SANDBOX)
    .action(async (folder, flags) => finish(await mcpCommand(folder, flags, version)));

  program
    .command('worker')
    .description('do the work that commands with --queue hand out, until stopped')
    .requiredOption('--queue <url>', 'the Redis or Valkey server: redis://HOST, or rediss://HOST for TLS')
    .option('--jobs <n>', 'jobs at a time (default: one per core)')
    .option(...SANDBOX)
    .option('--json', 'print the result as one JSON document')
    .action(async (flags) => finish(await workerCommand(flags, interruption)));

  program
    .command('cache')
    .description('show the size of the cache, or clear it')
    .option('--clear', 'remove the builds')
    .option('--answers', "with --clear, remove a model's answers too")
    .option('--json', 'print the result as one JSON document')
    .action(async (flags) => finish(await cacheCommand(flags)));

  program
    .command('doctor')
    .description('check the toolchain and the sandbox')
    .option('--install', 'install what is missing, with apt')
    .option('--yes', 'use sudo without asking')
    .option(...SANDBOX)
    .option('--json', 'print the result as one JSON document')
    .action(async (flags) => finish(await doctorCommand(flags)));
}

function addGym(program: Command): void {
  const gym = program
    .command('gym')
    .description('build benchmarks of injected bugs, and score agents that write witnesses');
  const gymCommands = (): Promise<typeof import('./gym-commands.js')> => import('./gym-commands.js');
  withModel(
    shared(onProject(gym, 'build', "inject bugs that a Java, C or C++ project's tests show, and store each as a case"))
      .requiredOption('--cases <n>', 'how many cases the output folder should hold for this project')
      .option('--depth <list>', 'how many transformations go round each bug (default: 1,3,5,10)')
      .option('--types <list>', 'only these bug types, such as guard-inversion,misrouting')
      .option('--lengths <list>', 'only these lengths of context: 1-40,41-70,71-120,121-150,151+')
      .option('--suite <path>', "a Holdfast suite, in place of the project's own tests")
      .option('--seed <n>', 'the random seed (default: 1)')
      .option('--out <dir>', 'the output folder (default: ./holdfast-out)')
      .option('--agent <command>', 'a shell command that injects each bug')
      .option('--agent-time <time>', 'its limit for each attempt (default: 10m)')
      .option('--spec <file>', 'bug types of your own, for an agent or a model to inject'),
  )
    .option('--by-model <list>', 'what the model does: injection, transformation or both (default: injection)')
    .action(async (folder, flags) => (await gymCommands()).gymBuildCommand(folder, flags));
  shared(gym.command('eval'))
    .description('run an agent on each case, and judge the tests that it writes')
    .argument('<cases>', 'the folder cases/ of a build')
    .option('--agent <command>', 'a shell command. HOLDFAST_TASK names the file of its task')
    .option('--baseline [time]', 'score `holdfast witness` instead, searching for so long (default: 60s)')
    .option('--context', 'give it the execution context too')
    .option('--time <time>', 'its limit for each attempt (default: 10m)')
    .option('--attempts <n>', 'attempts for each case (default: 1)')
    .option('--jobs <n>', 'cases at a time (default: one per core)')
    .option('--out <dir>', 'the output folder (default: ./holdfast-out)')
    .option('--json', 'print the result as one JSON document')
    .action(async (cases, flags) => (await gymCommands()).gymEvalCommand(cases, flags));
  withModel(
    gym
      .command('realism')
      .description("ask a model to tell the injected patches from the project's past bugs")
      .argument('<cases>', 'the folder cases/ of a build')
      .option('--repo <dir>', "the project's folder in its repository", '.')
      .option('--seed <n>', 'the random seed (default: 1)')
      .option('--out <dir>', 'the output folder (default: ./holdfast-out)')
      .option('--json', 'print the result as one JSON document'),
  ).action(async (cases, flags) => (await gymCommands()).gymRealismCommand(cases, flags));
}

function addBench(program: Command, finish: Finish): void {
  const bench = program.command('bench').description('measure Holdfast itself');
  withModel(
    shared(searching(bench, 'history', "count the repository's past bugs that would have been caught"))
      .option('--fix <commit...>', 'commits that each mend one bug')
      .option('--fixes <file>', 'a file with one such commit on each line')
      .option('--count <n>', 'with neither, how many to look for (default: 5)')
      .option('--measure <list>', 'any of regression,discovery,diff (default: the first two)')
      .option('--against <file>', "another configuration's history.json, for Fisher's exact test")
      .option('--development', 'label the bugs as a set that was tuned on')
      .option('--out <dir>', 'the output folder (default: ./holdfast-out)'),
  ).action(async (folder, flags) => finish(await historyCommand(folder, flags)));
  shared(onLibrary(bench, 'mutants', "give the mutation score of a suite, or of the project's own tests"))
    .option('--suite <path>', "the suite's folder (default: suite/ in the output folder)")
    .option('--out <dir>', 'the output folder (default: ./holdfast-out)')
    .option('--own-tests', "score the project's own tests instead")
    .option('--test-command <command>', 'a shell command that builds and runs those')
    .option('--sample <n>', 'how many mutants to try (default: 300)')
    .option('--seed <n>', 'the seed of the sample (default: 1)')
    .option('--files <pattern>', 'draw only from these source files')
    .action(async (folder, flags) => finish(await mutantsCommand(folder, flags)));
  searching(bench, 'speed', 'compare the search with compiling and running each sequence, and with libFuzzer').action(
    async (folder, flags) => finish(await speedCommand(folder, flags)),
  );
}

/** Gives the exit code. */
export async function runCommandLine(args: readonly string[], interruption: Interruption): Promise<number> {
  const program = new Command('holdfast')
    .description(
      'Writes a small, readable test suite for a C or C++ library, and finds where the library breaks its own promises.',
    )
    .version(version)
    .showHelpAfterError('Run `holdfast --help` for the commands and their options.')
    .configureOutput({ outputError: (text, write) => write(withoutPasswords(text, args)) })
    .hook('preAction', refuseOtherHosts)
    .exitOverride();

  let exitCode = 0;
  const finish: Finish = (code) => {
    exitCode = code;
  };
  program.commandsGroup('For a maintainer:');
  addSearches(program, finish, interruption);
  addChores(program, finish, interruption);
  program.commandsGroup('For research:');
  addGym(program);
  addBench(program, finish);
  addExamples(program);
  try {
    await program.parseAsync(args, { from: 'user' });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    process.stderr.write(`holdfast: ${withoutPasswords(explain(error), args)}\n`);
    return error instanceof HoldfastError ? error.exitCode : 3;
  }
}
