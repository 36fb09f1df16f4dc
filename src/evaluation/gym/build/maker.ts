// From one candidate to one case: inject, find the test that shows it, transform, and prove the result.
import { Random } from '../../../program/random.js';
import { contentId } from '../../../program/content-id.js';
import { bare, isShown, type Surveyed, type Test } from '../adapters/adapter.js';
import type { Opened } from '../cases/project.js';
import type { Examiner } from '../judge/judge.js';
import type { Files } from '../source/template.js';
import { Names } from '../transforms/names.js';
import { bucketOf, type Context, type Contexts } from './contexts.js';
import { builtIn, deepen, type Transformer } from './deepen.js';
import type { Candidate, Slot } from './plan.js';
import { type Version, versionOf, writtenVersion } from './version.js';

/** Of the tests that are tried on a new bug, and of those that are run to learn which of them an agent may see. */
const SAMPLE = { seconds: 2, tests: 40, builds: 3 };
const SWEEP = { seconds: 20, tests: 5000, builds: 4 };
/** A slower test is hidden without being run. */
const WORTH_SWEEPING = 0.5;
/** What any quicker test is taken to cost. Its measured time would make the cases depend on the machine's load. */
const QUICK = { alone: 0.05, sharing: 0.004 };
const ATTEMPTS = 3;

/** A model or an agent. It gives the changed files, or what is wrong with its answer. */
export type Injector = (candidate: Candidate, complaints: readonly string[]) => Promise<Files | string>;

export interface Works {
  readonly opened: Opened;
  readonly contexts: Contexts;
  readonly seed: number;
  readonly depths: readonly number[];
  readonly injector?: Injector;
  readonly transformer?: Transformer;
}

/** Plain data. `test` is the id of the one that shows the bug. */
export interface Proven {
  readonly version: Version;
  readonly test: string;
  readonly symptom: string;
  readonly hidden: readonly Test[];
  readonly undone: number;
}

export type Made = Proven | Refused;

/** `reason` is one of a few, so that they can be counted. */
interface Refused {
  readonly reason: string;
  readonly detail?: string;
}

interface Shown {
  readonly version: Version;
  readonly context: Context;
  readonly symptom: string;
}

export class Maker {
  private readonly random: Random;

  constructor(
    private readonly works: Works,
    private readonly bench: Examiner,
    private readonly candidate: Candidate,
    private readonly slot: Omit<Slot, 'candidates'>,
  ) {
    this.random = new Random(works.seed, Number.parseInt(contentId(candidate.key).slice(0, 7), 16));
  }

  private within(tests: readonly Surveyed[], most: typeof SAMPLE): Surveyed[] {
    const [taken, builds] = [[] as Surveyed[], new Set<string>()];
    const { sharesProcess } = this.works.opened.adapter;
    let seconds = 0;
    for (const test of tests) {
      const build = sharesProcess ? test.group : [test.group, ...test.files].join();
      const isFull = taken.length >= most.tests || seconds >= most.seconds;
      if (isFull || (builds.size >= most.builds && !builds.has(build))) continue;
      builds.add(build);
      taken.push(test);
      seconds += test.seconds > WORTH_SWEEPING ? test.seconds : QUICK[sharesProcess ? 'sharing' : 'alone'];
    }
    return taken;
  }

  private async show(version: Version, sample: readonly Surveyed[]): Promise<Shown | Refused> {
    const { contexts, specification } = this.candidate;
    const failures = await this.bench.test(version.buggy, sample);
    if ('error' in failures) return { reason: 'it does not build', detail: failures.error };
    const [shown] = sample.flatMap((test) => {
      const [symptom, context] = [failures.get(test.id), contexts.find((each) => each.test === test)];
      return context && isShown(symptom) && (specification.symptom?.test(symptom) ?? true)
        ? { version, context, symptom }
        : [];
    });
    const [detail] = failures.values();
    return (
      shown ?? { reason: detail ? 'a test fails, but not as this type of bug would make it' : 'no test fails', detail }
    );
  }

  private async inject(sample: readonly Surveyed[]): Promise<Shown | Refused> {
    const { candidate, works } = this;
    const { subject, reader, adapter } = works.opened;
    if (candidate.site) return this.show(versionOf(candidate.site.template()), sample);
    const complaints: string[] = [];
    for (;;) {
      const files = (await works.injector?.(candidate, complaints)) ?? 'there is no injector';
      const stray =
        typeof files === 'string' ? undefined : [...files.keys()].find((file) => !adapter.production.includes(file));
      const result: Shown | Refused =
        typeof files === 'string'
          ? { reason: 'no usable change was made', detail: files }
          : stray === undefined
            ? await this.show(writtenVersion(files, subject.root, reader), sample)
            : { reason: 'it changes more than production code', detail: stray };
      if (
        !('reason' in result) ||
        complaints.push([result.reason, result.detail].filter(Boolean).join(': ')) === ATTEMPTS
      )
        return result;
    }
  }

  private async passes(files: Files, tests: readonly Test[]): Promise<boolean> {
    const failures = await this.bench.test(files, tests);
    return !('error' in failures) && failures.size === 0;
  }

  /** The twin is tried at the end. Only if it fails there is it tried after each step. */
  private async transform(
    shown: Shown,
    sample: readonly Test[],
    isWary = false,
  ): Promise<{ version: Version; undone: number } | Refused> {
    const { works, random, bench, slot } = this;
    const { routine } = this.candidate.target;
    const { test } = shown.context;
    const holds = async ({ buggy, twin }: Version): Promise<boolean> => {
      const failures = await bench.test(buggy, [test]);
      return (
        !('error' in failures) &&
        failures.get(test.id) === shown.symptom &&
        (!isWary || (await this.passes(twin, sample)))
      );
    };
    const names = routine && new Names(routine, works.contexts.routines, random);
    const transformer = works.transformer ?? builtIn(works.opened.reader, names, random);
    const { versions, undone } = await deepen(shown.version, slot.depth, transformer, holds, random);
    const version = versions.findLast((_, depth) => works.depths.includes(depth));
    if (!version) return { reason: 'too few transformations keep it' };
    const isSound = isWary || version.operators.length === 0 || (await this.passes(version.twin, sample));
    return isSound ? { version, undone } : this.transform(shown, sample, true);
  }

  /** Those that fail, those that enter the function and were not run, and those of which nothing is known. */
  private async hiddenBy(buggy: Files, witness: Surveyed): Promise<Test[]> {
    const { opened, contexts } = this.works;
    const { tests, leftOut } = contexts.survey;
    const entering = new Set(this.candidate.target.contexts.map(({ test }) => test));
    const violations = tests.filter((test) => opened.adapter.sharesProcess || entering.has(test));
    const quick = violations.filter(({ seconds }) => seconds <= WORTH_SWEEPING);
    const isBeside = ({ files }: Test): number => Number(files.join() === witness.files.join());
    const run = new Set(
      this.within(
        quick.toSorted((a, b) => isBeside(b) - isBeside(a)),
        SWEEP,
      ),
    );
    const failures = await this.bench.test(buggy, [...run]);
    const isHidden = (test: Surveyed): boolean =>
      test === witness || (run.has(test) && !('error' in failures) ? failures.has(test.id) : entering.has(test));
    return [...violations.filter(isHidden), ...leftOut, ...opened.adapter.unsurveyed([...tests, ...leftOut])];
  }

  async make(): Promise<Made> {
    const { works, candidate, slot } = this;
    const { adapter, reader } = works.opened;
    const isWanted = ({ functions }: Context): number => Number(bucketOf(functions.length) === slot.bucket);
    const ordered = this.random.shuffled(candidate.contexts).sort((a, b) => isWanted(b) - isWanted(a));
    const sample = this.within(
      ordered.map(({ test }) => test),
      SAMPLE,
    );
    const shown = await this.inject(sample);
    if ('reason' in shown) return shown;
    const deep = await this.transform(shown, sample);
    if ('reason' in deep) return deep;
    const [{ version, undone }, { test }] = [deep, shown.context];
    const hidden = await this.hiddenBy(version.buggy, test);
    const { tests, leftOut } = works.contexts.survey;
    const witness = adapter.alone(test, [...tests, ...leftOut], reader);
    const entry = { like: test, handed: witness, hidden: adapter.without(hidden, reader) };
    const { outcome, detail } = await this.bench.judge(entry, version);
    if (outcome !== 'validated') return { reason: `its test, run alone, ${outcome}`, detail };
    return { version, undone, test: test.id, symptom: shown.symptom, hidden: hidden.map(bare) };
  }
}
