// Builds cases until there are as many as were requested. Slots are worked on in parallel, but settled in their order, and
// a new slot is planned only from the settled ones. So the cases do not depend on the workers, their speed, or a restart.
import { EventEmitter, once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Progress } from '../../../system/progress.js';
import { contentId } from '../../../program/content-id.js';
import { Random } from '../../../program/random.js';
import { plural } from '../../../program/words.js';
import { damaged } from '../../../distributed/wire.js';
import type { Executor } from '../../../distributed/tasks.js';
import type { StoredProject } from '../adapters/adapter.js';
import { type CaseRecord, saveCase, type StoredCase } from '../cases/case.js';
import { OutOfAnswers } from './injectors.js';
import { caseIdOf, type CaseProvenance, describeCase } from './describe.js';
import type { AttemptLog } from './attempt-log.js';
import type { AcceptedBug, CaseOutcome, InjectionAttempt, InjectionSetup } from './case-builder.js';
import { type InjectionCandidate, planSlots, type CaseSlot } from './plan.js';
import type { CaseRequest } from './request.js';

/** After so many rejected injections in a row, the project is taken to have no more cases to give. */
const MOST_MISSES = 150;
/** So many of the last slots are sorted deepest first, or a slow deep case would keep one core busy after the others finish. */
const DEEPEST_FIRST = 64;

export interface CaseBatch {
  readonly setup: InjectionSetup;
  readonly provenance: CaseProvenance;
  readonly request: CaseRequest;
  readonly executor: Executor<InjectionAttempt, CaseOutcome>;
  readonly log: AttemptLog;
  readonly folder: string;
  readonly candidates: ReadonlyMap<string, readonly InjectionCandidate[]>;
  /** The cases that count towards the request. New ones are added to it. */
  readonly made: CaseRecord[];
  readonly progress: Progress;
}

/** The stored cases that count towards a request. */
export const matchingCases = (
  cases: readonly StoredCase[],
  project: StoredProject,
  request: CaseRequest,
): CaseRecord[] =>
  cases
    .map(({ record }) => record)
    .filter(
      ({ repo_id, pattern_id, transform_depth, trace_bucket }) =>
        repo_id === project.id &&
        request.types.some(({ id }) => id === pattern_id) &&
        request.depths.includes(transform_depth) &&
        request.lengths.some((each) => each === trace_bucket),
    );

/** A worker's answer is checked, and the case's own description is written here. */
async function save(
  { setup, provenance, folder, made }: CaseBatch,
  candidate: InjectionCandidate,
  accepted: AcceptedBug,
): Promise<void> {
  const { opened, contexts, depths } = setup;
  const { version, symptom, hidden } = accepted;
  const context = candidate.contexts.find(({ test }) => test.id === accepted.test);
  const isInPlace = [...version.buggy.keys(), ...version.twin.keys()].every((file) =>
    opened.adapter.production.includes(file),
  );
  if (!context || !isInPlace || version.buggy.size === 0 || !depths.includes(version.operators.length))
    throw damaged(`the case for ${candidate.key} is not the one that was ordered`);
  const described = describeCase(opened, { candidate, version, context, symptom, provenance });
  const witness = opened.adapter.isolateTest(context.test, contexts.allTests);
  await saveCase(
    folder,
    opened.project.root,
    { ...described, hidden, buggy: version.buggy, twin: version.twin },
    witness,
  );
  made.push(described.record);
}

const hasCase = ({ folder, setup }: CaseBatch, candidate: InjectionCandidate): boolean =>
  existsSync(join(folder, caseIdOf(setup.opened, candidate)));
const termsOf = ({ request: { count, depths, lengths }, setup, candidates, provenance }: CaseBatch): string =>
  contentId([count, depths, lengths, setup.seed, [...candidates.keys()], provenance]);

/** What a build with the same request had planned when it was cut short. */
function earlierPlan(batch: CaseBatch): CaseSlot[] {
  const { plan } = batch.log;
  const byKey = new Map([...batch.candidates.values()].flat().map((each) => [each.key, each]));
  return plan?.terms === termsOf(batch)
    ? plan.slots.map(({ keys, ...slot }) => ({ ...slot, candidates: keys.flatMap((key) => byKey.get(key) ?? []) }))
    : [];
}

/** Plans slots for the cases that are still missing. Each `unsettled` slot counts as a case, however far it has got. */
function moreSlots(batch: CaseBatch, unsettled: readonly CaseSlot[]): CaseSlot[] {
  const { setup, request, log, candidates, made } = batch;
  const taken = new Set(unsettled.flatMap((slot) => slot.candidates.map(({ key }) => key)));
  const pending = new Set(unsettled.flatMap((slot) => slot.candidates.map((each) => caseIdOf(setup.opened, each))));
  const expected = [
    ...made.filter(({ case_id }) => !pending.has(case_id)),
    ...unsettled.map(({ bucket, depth, candidates: [first] }) => ({
      pattern_id: first?.specification.id ?? '',
      trace_bucket: bucket,
      transform_depth: depth,
    })),
  ];
  if (expected.length >= request.count) return [];
  const free = [...candidates].map(([type, all]) => [type, all.filter(({ key }) => !taken.has(key))] as const);
  const open = new Map(
    free.map(([type, all]) => [type, all.filter((each) => !log.tried.has(each.key) && !hasCase(batch, each))]),
  );
  const misses = new Map(free.map(([type, all]) => [type, all.filter(({ key }) => log.tried.get(key)?.reason).length]));
  const random = new Random(setup.seed, [...log.tried.keys()].filter((key) => !taken.has(key)).length);
  return planSlots(request.count - expected.length, request, expected, open, misses, random);
}

class CaseScheduler {
  /** Why it stopped before the request was met. */
  end: string | undefined;
  private misses = 0;
  private failure: { readonly error: unknown } | undefined;
  private unsettled: CaseSlot[] = [];
  private readonly begun = new Set<CaseSlot>();
  private readonly ended = new Set<CaseSlot>();
  private readonly events = new EventEmitter();

  constructor(private readonly batch: CaseBatch) {}

  private async work(slot: CaseSlot): Promise<void> {
    const { batch } = this;
    const { request, executor, log, made, progress } = batch;
    const filled = slot.candidates.find((each) => hasCase(batch, each));
    // A build may be killed between saving a case and noting that.
    if (filled) return log.note(filled.key, log.tried.get(filled.key) ?? {}, executor.cores);
    for (const candidate of slot.candidates.filter(({ key }) => !log.tried.has(key))) {
      if (this.end || this.failure || made.length >= request.count) return;
      progress.status(
        `Building cases: ${made.length} of ${request.count}, from ${plural(log.tried.size, 'injection')}`,
      );
      const result = await executor.run({ candidate, slot });
      if (result.kind === 'accepted') {
        await save(batch, candidate, result);
        this.misses = 0;
        return log.note(candidate.key, { undone: result.undone }, executor.cores);
      }
      await log.note(candidate.key, { reason: result.reason, detail: result.detail }, executor.cores);
      if (++this.misses >= MOST_MISSES) this.end = `${MOST_MISSES} injections in a row gave no case`;
    }
  }

  /** Works on the first slot that nobody has begun. */
  private async takeTurn(): Promise<void> {
    const slot = this.unsettled.find((each) => !this.begun.has(each));
    if (!slot) return;
    this.begun.add(slot);
    await this.work(slot).catch((error: unknown) => {
      if (error instanceof OutOfAnswers) this.end = error.message;
      else this.failure ??= { error };
    });
    this.ended.add(slot);
    this.events.emit('ended');
  }

  private async follow(slots: CaseSlot[], added: number): Promise<void> {
    const { batch } = this;
    await batch.log.replan({
      terms: termsOf(batch),
      slots: slots.map(({ bucket, depth, candidates }) => ({ bucket, depth, keys: candidates.map(({ key }) => key) })),
    });
    this.unsettled = slots;
    for (let turn = 0; turn < added; turn++) void batch.executor.inTurn(() => this.takeTurn());
  }

  private async extend(): Promise<void> {
    const { injector, transformer } = this.batch.setup;
    const more = this.end || this.failure ? [] : moreSlots(this.batch, this.unsettled);
    if (more.length === 0) return;
    const slots = [...this.unsettled, ...more];
    // A model's budget may run out, and what it has made by then should be evenly mixed.
    const last = injector || transformer ? [] : slots.splice(-DEEPEST_FIRST);
    await this.follow([...slots, ...last.sort((a, b) => b.depth - a.depth)], more.length);
  }

  async run(): Promise<void> {
    const earlier = earlierPlan(this.batch);
    if (earlier.length > 0) await this.follow(earlier, earlier.length);
    await this.extend();
    for (let [slot] = this.unsettled; slot; [slot] = this.unsettled) {
      while (!this.ended.has(slot)) await once(this.events, 'ended');
      this.unsettled.shift();
      // Only a slot that gave no case leaves a gap, and the last may free sites for gaps that could not be filled.
      if (this.unsettled.length === 0 || !slot.candidates.some((each) => hasCase(this.batch, each)))
        await this.extend();
    }
    if (this.failure) throw this.failure.error;
    if (!this.end) await this.batch.log.replan(undefined);
  }
}

/** Gives the reason if there are fewer cases than were requested. */
export async function buildCases(batch: CaseBatch): Promise<string | undefined> {
  const scheduler = new CaseScheduler(batch);
  await scheduler.run();
  return batch.made.length < batch.request.count
    ? (scheduler.end ?? 'every site that a test reaches has been tried')
    : undefined;
}
