// Makes cases until the order is filled. Slots are worked on at once, but settled in their order, and a new one is planned
// only from those that are settled. So the cases do not depend on who makes them, on how fast, or on a kill in between.
import { EventEmitter, once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Progress } from '../../../system/progress.js';
import { contentId } from '../../../program/content-id.js';
import { Random } from '../../../program/random.js';
import { plural } from '../../../program/words.js';
import { damaged } from '../../../distributed/wire.js';
import type { Executor } from '../../../distributed/tasks.js';
import { type CaseRecord, saveCase } from '../cases/case.js';
import { OutOfAnswers } from './authors.js';
import type { Try } from './case-work.js';
import { type Accepted, caseIdOf, describeCase } from './describe.js';
import type { Ledger } from './ledger.js';
import type { Made, Proven, Works } from './maker.js';
import { type Candidate, planSlots, type Slot, type Wanted } from './plan.js';

/** Misses in a row, after which a project is taken to have nothing more to give. */
const MOST_MISSES = 150;
/** Of so many last slots. A deep case takes longest, and should not keep one core busy after the others have finished. */
const DEEPEST_FIRST = 64;

export interface Site {
  readonly works: Works;
  readonly authors: Accepted['authors'];
  readonly order: Wanted & { readonly count: number };
  readonly executor: Executor<Try, Made>;
  readonly ledger: Ledger;
  readonly folder: string;
  readonly candidates: ReadonlyMap<string, readonly Candidate[]>;
  /** Those that count towards the order. */
  readonly made: CaseRecord[];
  readonly progress: Progress;
}

/** What a case says of itself is written here, and not by a worker. */
async function save({ works, authors, folder, made }: Site, candidate: Candidate, proven: Proven): Promise<void> {
  const { opened, contexts, depths } = works;
  const { version, symptom, hidden } = proven;
  const context = candidate.contexts.find(({ test }) => test.id === proven.test);
  const isInPlace = [...version.buggy.keys(), ...version.twin.keys()].every((file) =>
    opened.adapter.production.includes(file),
  );
  if (!context || !isInPlace || version.buggy.size === 0 || !depths.includes(version.operators.length))
    throw damaged(`the case for ${candidate.key} is not the one that was ordered`);
  const { tests, leftOut } = contexts.survey;
  const described = describeCase(opened, { candidate, version, context, symptom, authors });
  const witness = opened.adapter.alone(context.test, [...tests, ...leftOut], opened.reader);
  await saveCase(
    folder,
    opened.subject.root,
    { ...described, hidden, buggy: version.buggy, twin: version.twin },
    witness,
  );
  made.push(described.record);
}

const hasCase = ({ folder, works }: Site, candidate: Candidate): boolean =>
  existsSync(join(folder, caseIdOf(works.opened, candidate)));
const termsOf = ({ order: { count, depths, lengths }, works, candidates, authors }: Site): string =>
  contentId([count, depths, lengths, works.seed, [...candidates.keys()], authors]);

/** What the same order had planned when it was cut short. */
function earlierPlan(site: Site): Slot[] {
  const { plan } = site.ledger;
  const byKey = new Map([...site.candidates.values()].flat().map((each) => [each.key, each]));
  return plan?.terms === termsOf(site)
    ? plan.slots.map(({ keys, ...slot }) => ({ ...slot, candidates: keys.flatMap((key) => byKey.get(key) ?? []) }))
    : [];
}

/** Fills the gaps that the settled slots have left. It takes the `unsettled` ones for granted, however far they have got. */
function moreSlots(site: Site, unsettled: readonly Slot[]): Slot[] {
  const { works, order, ledger, candidates, made } = site;
  const taken = new Set(unsettled.flatMap((slot) => slot.candidates.map(({ key }) => key)));
  const pending = new Set(unsettled.flatMap((slot) => slot.candidates.map((each) => caseIdOf(works.opened, each))));
  const expected = [
    ...made.filter(({ case_id }) => !pending.has(case_id)),
    ...unsettled.map(({ bucket, depth, candidates: [first] }) => ({
      pattern_id: first?.specification.id ?? '',
      trace_bucket: bucket,
      transform_depth: depth,
    })),
  ];
  if (expected.length >= order.count) return [];
  const free = [...candidates].map(([type, all]) => [type, all.filter(({ key }) => !taken.has(key))] as const);
  const open = new Map(
    free.map(([type, all]) => [type, all.filter((each) => !ledger.tried.has(each.key) && !hasCase(site, each))]),
  );
  const misses = new Map(
    free.map(([type, all]) => [type, all.filter(({ key }) => ledger.tried.get(key)?.reason).length]),
  );
  const random = new Random(works.seed, [...ledger.tried.keys()].filter((key) => !taken.has(key)).length);
  return planSlots(order.count - expected.length, order, expected, open, misses, random);
}

class Filling {
  /** Why it ends short. */
  end: string | undefined;
  private misses = 0;
  private failure: { readonly error: unknown } | undefined;
  private unsettled: Slot[] = [];
  private readonly begun = new Set<Slot>();
  private readonly ended = new Set<Slot>();
  private readonly news = new EventEmitter();

  constructor(private readonly site: Site) {}

  private async work(slot: Slot): Promise<void> {
    const { site } = this;
    const { order, executor, ledger, made, progress } = site;
    const filled = slot.candidates.find((each) => hasCase(site, each));
    // A build may be killed between saving a case and noting that.
    if (filled) return ledger.note(filled.key, ledger.tried.get(filled.key) ?? {});
    for (const candidate of slot.candidates.filter(({ key }) => !ledger.tried.has(key))) {
      if (this.end || this.failure || made.length >= order.count) return;
      progress.status(
        `Building cases: ${made.length} of ${order.count}, from ${plural(ledger.tried.size, 'injection')}`,
      );
      const result = await executor.run({ candidate, slot });
      if (!('reason' in result)) {
        await save(site, candidate, result);
        this.misses = 0;
        return ledger.note(candidate.key, { undone: result.undone });
      }
      await ledger.note(candidate.key, { reason: result.reason, detail: result.detail });
      if (++this.misses >= MOST_MISSES) this.end = `${MOST_MISSES} injections in a row gave no case`;
    }
  }

  /** Works on the first that nobody has begun. */
  private async takeTurn(): Promise<void> {
    const slot = this.unsettled.find((each) => !this.begun.has(each));
    if (!slot) return;
    this.begun.add(slot);
    await this.work(slot).catch((error: unknown) => {
      if (error instanceof OutOfAnswers) this.end = error.message;
      else this.failure ??= { error };
    });
    this.ended.add(slot);
    this.news.emit('ended');
  }

  private async follow(slots: Slot[], added: number): Promise<void> {
    const { site } = this;
    await site.ledger.replan({
      terms: termsOf(site),
      slots: slots.map(({ bucket, depth, candidates }) => ({ bucket, depth, keys: candidates.map(({ key }) => key) })),
    });
    this.unsettled = slots;
    for (let turn = 0; turn < added; turn++) void site.executor.inTurn(() => this.takeTurn());
  }

  private async extend(): Promise<void> {
    const { injector, transformer } = this.site.works;
    const more = this.end || this.failure ? [] : moreSlots(this.site, this.unsettled);
    if (more.length === 0) return;
    const slots = [...this.unsettled, ...more];
    // A model's budget may run out, and what it has made by then should be even.
    const last = injector || transformer ? [] : slots.splice(-DEEPEST_FIRST);
    await this.follow([...slots, ...last.sort((a, b) => b.depth - a.depth)], more.length);
  }

  async run(): Promise<void> {
    const earlier = earlierPlan(this.site);
    if (earlier.length > 0) await this.follow(earlier, earlier.length);
    await this.extend();
    for (let [slot] = this.unsettled; slot; [slot] = this.unsettled) {
      while (!this.ended.has(slot)) await once(this.news, 'ended');
      this.unsettled.shift();
      // Only a slot that gave no case leaves a gap, and the last may free sites for gaps that could not be filled.
      if (this.unsettled.length === 0 || !slot.candidates.some((each) => hasCase(this.site, each))) await this.extend();
    }
    if (this.failure) throw this.failure.error;
    if (!this.end) await this.site.ledger.replan(undefined);
  }
}

/** Gives the reason if it ends short. */
export async function fill(site: Site): Promise<string | undefined> {
  const filling = new Filling(site);
  await filling.run();
  return site.made.length < site.order.count
    ? (filling.end ?? 'every site that a test reaches has been tried')
    : undefined;
}
