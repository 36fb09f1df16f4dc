// Makes cases in rounds until the order is filled. A round is planned whole, so the cases do not depend on who makes them.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Progress } from '../../jobs/progress.js';
import { contentId } from '../../program/content-id.js';
import { Random } from '../../program/random.js';
import { plural } from '../../program/words.js';
import { damaged } from '../../queue/wire.js';
import type { Crew } from '../../queue/work.js';
import { type CaseRecord, saveCase } from '../cases/case.js';
import { OutOfAnswers } from './authors.js';
import type { Try } from './case-work.js';
import { type Accepted, caseIdOf, describeCase } from './describe.js';
import type { Ledger } from './ledger.js';
import type { Made, Proven, Works } from './maker.js';
import { type Candidate, planSlots, type Slot, type Wanted } from './plan.js';

/** Misses in a row, after which a project is taken to have nothing more to give. */
const MOST_MISSES = 150;

export interface Site {
  readonly works: Works;
  readonly authors: Accepted['authors'];
  readonly order: Wanted & { readonly count: number };
  readonly crew: Crew<Try, Made>;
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
const isOpen = (site: Site, candidate: Candidate): boolean =>
  !site.ledger.tried.has(candidate.key) && !hasCase(site, candidate);
const termsOf = ({ order: { count, depths, lengths }, works, candidates, authors }: Site): string =>
  contentId([count, depths, lengths, works.seed, [...candidates.keys()], authors]);

/** What is left of a round that the same order began, and did not finish. */
async function unfinished(site: Site): Promise<Slot[]> {
  const { ledger, candidates, order, made } = site;
  const byKey = new Map([...candidates.values()].flat().map((each) => [each.key, each]));
  const left: Slot[] = [];
  for (const { keys, ...slot } of ledger.round?.terms === termsOf(site) ? ledger.round.slots : []) {
    const planned = keys.flatMap((key) => byKey.get(key) ?? []);
    const filled = planned.find((each) => hasCase(site, each));
    // It was killed between saving the case and noting that.
    if (filled && !ledger.tried.has(filled.key)) await ledger.note(filled.key, {});
    if (!filled) left.push({ ...slot, candidates: planned.filter((each) => isOpen(site, each)) });
  }
  return left.filter((slot) => slot.candidates.length > 0).slice(0, Math.max(0, order.count - made.length));
}

async function nextRound(site: Site): Promise<Slot[]> {
  const { works, order, ledger, candidates, made } = site;
  const open = new Map([...candidates].map(([type, all]) => [type, all.filter((each) => isOpen(site, each))]));
  const misses = new Map(
    [...candidates].map(([type, all]) => [type, all.filter(({ key }) => ledger.tried.get(key)?.reason).length]),
  );
  const slots = planSlots(
    order.count - made.length,
    order,
    made,
    open,
    misses,
    new Random(works.seed, ledger.tried.size),
  );
  await ledger.begin({
    terms: termsOf(site),
    slots: slots.map(({ bucket, depth, candidates: planned }) => ({
      bucket,
      depth,
      keys: planned.map(({ key }) => key),
    })),
  });
  return slots;
}

/** Gives the reason if it ends short. */
export async function fill(site: Site): Promise<string | undefined> {
  const { order, crew, ledger, made, progress } = site;
  const state: { misses: number; end?: string } = { misses: 0 };
  const work = async (slot: Slot): Promise<void> => {
    for (const candidate of slot.candidates) {
      if (state.end) return;
      progress.status(
        `Building cases: ${made.length} of ${order.count}, from ${plural(ledger.tried.size, 'injection')}`,
      );
      const result = await crew.run({ candidate, slot });
      if (!('reason' in result)) {
        await save(site, candidate, result);
        state.misses = 0;
        return ledger.note(candidate.key, { undone: result.undone });
      }
      await ledger.note(candidate.key, { reason: result.reason, detail: result.detail });
      if (++state.misses >= MOST_MISSES) state.end = `${MOST_MISSES} injections in a row gave no case`;
    }
  };
  const endsIt = (error: unknown): void => {
    if (!(error instanceof OutOfAnswers)) throw error;
    state.end = error.message;
  };
  const play = (slots: readonly Slot[]): Promise<void> => crew.each(slots, (slot) => work(slot).catch(endsIt));
  await play(await unfinished(site));
  while (made.length < order.count && !state.end) {
    const slots = await nextRound(site);
    if (slots.length === 0) return 'every site that a test reaches has been tried';
    await play(slots);
  }
  return made.length < order.count ? state.end : undefined;
}
