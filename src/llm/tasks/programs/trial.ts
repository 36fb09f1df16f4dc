// Compiles a model's program and runs it in the sandbox. runtime/trial.c describes its log.
import { basename, join } from 'node:path';
import { cp } from 'node:fs/promises';
import { ProgramBuilder } from '../../../exec/programs/build.js';
import { FencedBuilder } from '../../../exec/programs/fenced.js';
import { faultReason, type RunOutcome } from '../../../exec/programs/outcome.js';
import type { TestProgram } from '../../../exec/programs/program.js';
import { isText } from '../../../program/api.js';
import type { ApiSpec } from '../../../program/api-spec.js';
import { ENDINGS, type Observed, TROUBLE } from '../../../program/observation.js';
import type { TestSite } from '../../../exec/programs/site.js';
import { firstError, parseDiagnostics } from '../../../system/diagnostics.js';
import { packageFile } from '../../../system/files.js';
import { FILES, instrument, LINES_EACH, type AssertionProbe, type LoggedCall } from './instrument.js';
import { refusalBySymbols, refusalOf } from '../../answers/forbidden.js';
import { codeOf, type ModelProgram } from '../../answers/program.js';
import type { Node } from '../../../source/syntax-tree.js';

export interface Rejection {
  /** `refused` is what a test may not do, though it may compile and run. */
  readonly stage: 'compile' | 'run' | 'refused';
  readonly reason: string;
  /** The line of the program that it is about. */
  readonly code?: string;
  /** The assertions that are to blame, by their place among the probes. */
  readonly probes: readonly number[];
}

export interface PassedTrial {
  readonly stage: 'passed';
  /** The library's functions, in the order in which their calls returned. */
  readonly calls: readonly string[];
  /** Of the calls that ran once, and gave the same in every run. */
  readonly results: ReadonlyMap<Node, Observed>;
  /** For each probe. It is unstable if it holds in one run and not in another. */
  readonly verdicts: readonly { readonly state: 'holds' | 'fails' | 'unstable'; readonly seen?: Observed }[];
}

/** How one assertion fared under one way of varying the program's inputs. */
export interface VariedCases {
  readonly held: number;
  readonly broken: number;
}

/** A program gets less time than a whole file of tests, since many are tried. */
const MOST_SECONDS = 4;
const COMPILE_SECONDS = 20;
/** What __builtin_classify_type gives. */
const POINTER_CLASS = 5;
const REAL_CLASS = 8;
const LONGEST_TEXT = 200;
const ERRORS = [
  'implicit-function-declaration',
  'int-conversion',
  'implicit-int',
  'tautological-compare',
  'tautological-unsigned-zero-compare',
  'tautological-pointer-compare',
];

/** One line of the log. */
type LogEvent = readonly [what: string, subject: number, ...rest: string[]];

function eventsIn(log: string): LogEvent[] {
  return log.split('\n').map((line) => {
    const [what = '', subject, ...rest] = line.split(' ');
    return [what, Number(subject), ...rest];
  });
}

function observedIn([, , typeClass, whole = '0', real, hex = '']: LogEvent): Observed {
  if (Number(typeClass) === REAL_CLASS) return { kind: 'float', value: Number(real?.replace('inf', 'Infinity')) };
  if (Number(typeClass) !== POINTER_CLASS) return { kind: 'int', value: BigInt(whole) };
  const text = Buffer.from(hex.slice(1), 'hex').toString('latin1');
  if (hex !== '' && text.length < LONGEST_TEXT) return { kind: 'text', text, length: text.length };
  return { kind: whole === '0' ? 'null' : 'pointer' };
}

const spelled = (observed: Observed): string => Object.values(observed).map(String).join();

function partAt(program: ModelProgram, file: string, line: number): { code?: string; probes: number[] } {
  const index = Math.floor(line / LINES_EACH) - 1;
  const node =
    file === FILES.prelude
      ? program.prelude[index]
      : file === FILES.statement
        ? program.statements[index]?.node
        : undefined;
  return { code: node?.text.split('\n')[line % LINES_EACH]?.trim(), probes: file === FILES.assertion ? [index] : [] };
}

function compileFailure(program: ModelProgram, output: string): Rejection {
  const errors = parseDiagnostics(output).filter(({ severity }) => severity === 'error');
  const parts = errors.map(({ file, line }) => partAt(program, basename(file), line));
  return {
    stage: 'compile',
    reason: (errors[0]?.text ?? firstError(output)).replace(/ \[-W.*\]$|; ISO C99.*/, '').replace(/\/[^\s(]*\//g, ''),
    code: parts[0]?.code,
    probes: parts.flatMap(({ probes }) => probes),
  };
}

function runFailure(
  program: ModelProgram,
  sites: readonly LoggedCall[],
  result: RunOutcome,
  isPlain: boolean,
  seconds: number,
): Rejection | undefined {
  const events = eventsIn(result.stdout);
  const last = (what: string): LogEvent | undefined => events.findLast(([each]) => each === what);
  const ending = ENDINGS[last('e')?.[1] ?? -1];
  if (ending === 'clean' && result.kind === 'passed') return undefined;
  const left = last('l');
  if (left)
    return {
      stage: 'run',
      reason: 'it gave up before its last line',
      ...partAt(program, left[2] === '1' ? FILES.prelude : FILES.statement, left[1]),
    };
  const [, file = '', line] = /\b(prelude\.c|statement\.c|assertion\.c):(\d+)/.exec(result.output) ?? [];
  const place = partAt(program, file, Number(line));
  const after = sites[last('c')?.[1] ?? -1]?.source.name;
  if (ending === 'escape' || ending === 'excess')
    return { stage: 'refused', reason: `it ${TROUBLE[ending]}`, probes: [] };
  const reason =
    result.kind === 'timeout'
      ? `it took more than ${seconds} seconds under the sanitizers`
      : isPlain
        ? faultReason(result)
        : `it ${TROUBLE[ending ?? 'crash']}`;
  return {
    stage: 'run',
    reason: place.code || !after || ending === 'clean' ? reason : `${reason}, after ${after} had returned`,
    ...place,
  };
}

function passed(
  sites: readonly LoggedCall[],
  probes: readonly AssertionProbe[],
  logs: readonly LogEvent[][],
): PassedTrial {
  const [first = []] = logs;
  const having = (what: string, subject: number): LogEvent[][] =>
    logs.map((log) => log.filter((event) => event[0] === what && event[1] === subject));
  const results = sites.flatMap(({ call }, site): [Node, Observed][] => {
    const runs = having('r', site);
    const [value, ...others] = runs.flat().map(observedIn);
    const isStable =
      value && runs.every(({ length }) => length === 1) && others.every((each) => spelled(each) === spelled(value));
    return isStable ? [[call, value]] : [];
  });
  return {
    stage: 'passed',
    calls: first.flatMap(([what, site]) => (what === 'c' ? (sites[site]?.source.name ?? []) : [])),
    results: new Map(results),
    verdicts: probes.map((_, index) => {
      const outcomes = new Set(having('a', index).map(([event]) => event?.[2]));
      const [[value] = []] = having('v', index);
      const state = outcomes.size > 1 || outcomes.has(undefined) ? 'unstable' : outcomes.has('1') ? 'holds' : 'fails';
      return { state, seen: value && observedIn(value) };
    }),
  };
}

export class ProgramTrials {
  private readonly builder: ProgramBuilder;
  private readonly fenced: FencedBuilder;
  private header: Promise<void> | undefined;

  constructor(
    site: TestSite,
    /** The symbols of the library that a test may use. */
    private readonly isTheLibrarys: (symbol: string) => boolean,
  ) {
    this.builder = new ProgramBuilder({ ...site, seconds: Math.min(MOST_SECONDS, site.seconds) });
    this.fenced = new FencedBuilder(this.builder, 'trial.c', ['-lm']);
  }

  private async build(
    spec: ApiSpec,
    program: ModelProgram,
    probes: readonly AssertionProbe[],
    varies: boolean,
  ): Promise<Rejection | { binary: TestProgram; sites: LoggedCall[] }> {
    const refusal = refusalOf({ form: 'program', nodes: codeOf(program) });
    if (refusal) return { stage: 'refused', reason: refusal, probes: [] };
    await (this.header ??= cp(packageFile('runtime/trial.h'), join(this.builder.site.folder, 'trial.h')));
    const isReadable = (name: string): boolean => {
      const callable = spec.find(name);
      return callable !== undefined && isText(callable.operation.result) && !callable.contract.unterminated;
    };
    const { text, sites } = instrument(
      { api: spec.api, constants: spec.constants, isReadable },
      program,
      probes,
      varies,
    );
    const flags = ['-fno-builtin', ...(varies ? ['-w'] : ERRORS.map((each) => `-Werror=${each}`))];
    const built = await this.fenced.build(
      this.builder.freshFile('trial'),
      { text, flags, seconds: COMPILE_SECONDS },
      (symbols) => refusalBySymbols(symbols, this.isTheLibrarys),
    );
    if (built.kind === 'refused') return { stage: 'refused', reason: built.refusal, probes: [] };
    return built.program ? { binary: built.program, sites } : compileFailure(program, built.output);
  }

  /** Runs it under runtime/fence.c, then with the sanitizers' own reports and leak check, then with another clock and random source. */
  async run(
    spec: ApiSpec,
    program: ModelProgram,
    probes: readonly AssertionProbe[] = [],
  ): Promise<Rejection | PassedTrial> {
    const built = await this.build(spec, program, probes, false);
    if ('stage' in built) return built;
    const { binary, sites } = built;
    const failureOf = (result: RunOutcome, isPlain: boolean): Rejection | undefined =>
      runFailure(program, sites, result, isPlain, this.builder.site.seconds);
    try {
      // A program is valid only if all three runs reach its last line: fenced, plain and disturbed.
      const fenced = await binary.run({ args: ['fenced'] });
      const first = failureOf(fenced, false);
      if (first && (first.stage === 'refused' || fenced.kind === 'timeout')) return first;
      const plain = await binary.run({ args: ['plain'] });
      const second = failureOf(plain, true) ?? first;
      if (second) return second;
      const disturbed = await binary.run({ args: ['disturbed'] });
      return (
        failureOf(disturbed, false) ??
        passed(
          sites,
          probes,
          [fenced, plain, disturbed].map(({ stdout }) => eventsIn(stdout)),
        )
      );
    } finally {
      await binary.remove();
    }
  }

  /** For each probe, its tally under each way of varying the literals that changed any. */
  async vary(spec: ApiSpec, program: ModelProgram, probes: readonly AssertionProbe[]): Promise<VariedCases[][]> {
    const built = await this.build(spec, program, probes, true);
    const log =
      'stage' in built ? '' : (await built.binary.run({ args: ['varied'], seconds: 3 * MOST_SECONDS })).stdout;
    if (!('stage' in built)) await built.binary.remove();
    const cases = log.split(/^(?=k )/m).map(eventsIn);
    return probes.map((_, index) => {
      const ways = new Map<number, VariedCases>();
      for (const events of cases) {
        const at = events.findIndex(([what, subject]) => what === 'a' && subject === index);
        const way = events[0]?.[1] ?? 0;
        if (at < 0 || !events.slice(0, at).some(([what]) => what === 'x')) continue;
        const { held = 0, broken = 0 } = ways.get(way) ?? {};
        ways.set(way, events[at]?.[2] === '1' ? { held: held + 1, broken } : { held, broken: broken + 1 });
      }
      return [...ways.values()];
    });
  }
}
