// Each test's execution context: the production functions, in the order in which it first enters them.
import { join } from 'node:path';
import type { Node } from '../../../source/syntax-tree.js';
import { plural } from '../../../program/words.js';
import { cached, withScratch } from '../../../system/cache.js';
import { JobError } from '../../../system/errors.js';
import type { Progress } from '../../../system/progress.js';
import { isDefiniteFailure, type TestTraces, type ProjectTest, type TracedTest } from '../adapters/adapter.js';
import type { OpenedProject } from '../cases/project.js';
import { readSource } from '../source/files.js';
import { lineFinder } from '../../../program/c-source.js';
import { isBlock, pathTo } from '../source/parser.js';
import { type ParsedFunction, routinesIn } from '../source/routines.js';

/** WitnessGym's four buckets for the length of a context, and one for what is longer. */
export const BUCKETS = ['1-40', '41-70', '71-120', '121-150', '151+'] as const;
export type Bucket = (typeof BUCKETS)[number];
export const bucketOf = (length: number): Bucket =>
  BUCKETS[[40, 70, 120, 150].filter((most) => length > most).length] ?? '151+';

/** How often a test that passed runs again, to show whether it is flaky. */
const REPEATS = 2;

export interface ReachedFunction {
  readonly name: string;
  readonly file: string;
  readonly line: number;
  /** Undefined in a language that is not parsed. */
  readonly routine: ParsedFunction | undefined;
  readonly contexts: TestContext[];
  /** The tests that get to each of its lines. Empty where the trace has only functions. */
  readonly lines: Map<number, TestContext[]>;
}

export interface TestContext {
  readonly test: TracedTest;
  readonly functions: ReachedFunction[];
}

async function traceSteadyTests({ adapter }: OpenedProject): Promise<TestTraces> {
  const traces = await adapter.traceTests();
  const flaky = new Set<string>();
  await withScratch(async (scratch) => {
    const again = Array.from({ length: REPEATS }, (_, turn) =>
      adapter.tester(join(scratch, `${turn}`)).test(new Map(), traces.tests),
    );
    for (const failures of await Promise.all(again)) {
      if ('error' in failures)
        throw new JobError(
          `The project's tests do not build a second time: ${failures.error}`,
          'Describe it in an adapter file instead.',
        );
      for (const [id, symptom] of failures) if (isDefiniteFailure(symptom)) flaky.add(id);
    }
  });
  const unsteady = traces.tests.flatMap(({ id, files, group }) =>
    flaky.has(id) ? { id, files, group, reason: 'it is flaky' } : [],
  );
  return {
    ...traces,
    tests: traces.tests.filter(({ id }) => !flaky.has(id)),
    leftOut: [...traces.leftOut, ...unsteady],
  };
}

function checkUsable({ tests, leftOut }: TestTraces): void {
  const [first] = leftOut;
  if (tests.some(({ reached }) => reached.length > 0)) return;
  if (first)
    throw new JobError(
      `None of the project's tests can be used. Of ${plural(leftOut.length, 'test')} left out, the first is ${first.id}: ${first.reason}`,
      'Tests must pass on the clean project, quickly and with no network. For C and C++, --suite takes a Holdfast suite in their place.',
    );
  throw new JobError(
    tests.length > 0
      ? "No test of the project's reaches its production code."
      : 'The project has no tests that the gym can find.',
    'For C and C++, write a suite with `holdfast run` and name it with --suite. docs/gym.md says what is looked for.',
  );
}

export class ExecutionContexts {
  readonly all: readonly TestContext[];
  readonly functions: readonly ReachedFunction[];
  readonly routines: readonly ParsedFunction[];
  private readonly lineFinders = new Map<string, (offset: number) => number>();

  constructor(
    { adapter, parser, project }: OpenedProject,
    readonly traces: TestTraces,
  ) {
    const inFile = new Map(
      adapter.production.map((file) => {
        const source = parser.read(file, readSource(project.root, file));
        if (source) this.lineFinders.set(file, lineFinder(source.text));
        return [file, source ? routinesIn(source) : []];
      }),
    );
    const found = new Map<ParsedFunction | number, ReachedFunction>();
    const owners = traces.points.map(({ file, line, name }, index) => {
      const lineOf = this.lineFinders.get(file) ?? Number;
      const routine = inFile.get(file)?.findLast(({ node }) => lineOf(node.start) <= line && line <= lineOf(node.end));
      const own = routine?.name ?? name;
      if (own !== undefined && !found.has(routine ?? index))
        found.set(routine ?? index, {
          name: own,
          file,
          line: routine ? lineOf(routine.node.start) : line,
          routine,
          contexts: [],
          lines: new Map(),
        });
      return found.get(routine ?? index);
    });
    this.all = traces.tests.map((test) => {
      const context: TestContext = {
        test,
        functions: [...new Set(test.reached.flatMap((point) => owners[point] ?? []))],
      };
      for (const each of context.functions) each.contexts.push(context);
      for (const point of test.reached) {
        const [{ line = 0, name } = {}, { lines } = {}] = [traces.points[point], owners[point]];
        if (name === undefined) (lines?.get(line) ?? lines?.set(line, []).get(line))?.push(context);
      }
      return context;
    });
    this.functions = [...found.values()]
      .filter(({ contexts }) => contexts.length > 0)
      .sort((a, b) => (a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1));
    this.routines = [...inFile.values()].flat();
  }

  /** With those that were left out. */
  get allTests(): ProjectTest[] {
    return [...this.traces.tests, ...this.traces.leftOut];
  }

  /** The tests that seem to run this node of a function. A trace of C has a point only where a branch begins, so the block around it may have to do. */
  running({ routine, contexts, lines, file }: ReachedFunction, node: Node): readonly TestContext[] {
    const lineOf = this.lineFinders.get(file);
    if (!routine || !lineOf || lines.size === 0) return contexts;
    const from = (first: number): TestContext[] => [
      ...new Set([...lines].flatMap(([line, each]) => (first <= line && line <= lineOf(node.end) ? each : []))),
    ];
    const [own, block] = [from(lineOf(node.start)), pathTo(routine.body, node).findLast(isBlock)];
    if (own.length > 0) return own;
    return block && block !== routine.body ? from(lineOf(block.start) + 1) : contexts;
  }
}

/** Runs every test of the project, or finds their traces in the cache. */
export async function traceContexts(opened: OpenedProject, progress: Progress): Promise<ExecutionContexts> {
  progress.status('Running each test to see what it reaches');
  const traces = await cached(`${opened.home}-traces`, () => traceSteadyTests(opened));
  checkUsable(traces);
  const [contexts, { tests, leftOut }] = [new ExecutionContexts(opened, traces), traces];
  progress.note(`${plural(tests.length, 'test')} reach ${plural(contexts.functions.length, 'function')}`);
  if (leftOut[0])
    progress.note(`Left out ${plural(leftOut.length, 'test')}, such as ${leftOut[0].id}: ${leftOut[0].reason}`);
  return contexts;
}
