// A model reads the docs and proposes contracts, and checks what the miner found against the docs.
import pMap from 'p-map';
import type { Callable } from '../../program/api-spec.js';
import { claimText } from '../../search/attack/oracle-set.js';
import type { Offer } from '../../search/proposals.js';
import type { Allowance, Desk } from './session.js';
import { DOUBTS, review } from './grounding.js';
import { type Checked, check, proposalsIn } from './proposals.js';

const BATCH = 6;
const MOST_PER_ANSWER = 60;
/** A review holds all its claims whole, so it must stay small enough for any context. */
const MOST_PER_REVIEW = 16;

function inGroups<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}

/** Documented functions come first, in the order of their headers, so that neighbours are read together. */
export function batchesOf({ model, briefing, premises }: Desk): Callable[][] {
  const calls = model.callables.filter(
    ({ name, operation, contract }) => operation.kind === 'call' && !contract.unusable && !premises.neverCall.has(name),
  );
  const isDocumented = (callable: Callable): boolean => briefing.docsOf(callable) !== '';
  const takesValues = ({ contract }: Callable): boolean =>
    contract.roles.some(({ kind }) => kind === 'bytes' || kind === 'number');
  return [
    ...inGroups(calls.filter(isDocumented), BATCH),
    ...inGroups(
      calls.filter((each) => !isDocumented(each) && takesValues(each)),
      3 * BATCH,
    ),
  ];
}

export function offerOf(desk: Desk, checked: Checked, reviewed: string | undefined): Offer {
  const doubt = checked.quote ? reviewed : DOUBTS.unquoted;
  desk.counts.contracts.kept++;
  if (checked.claim && !doubt) desk.counts.contracts.grounded++;
  return { amend: (model) => model.with({ [checked.callable.name]: checked.amend(model, doubt) }) };
}

export class ContractLane {
  constructor(
    private readonly desk: Desk,
    private readonly allowance: Allowance,
    private readonly offer: (offer: Offer) => void,
    private readonly isClosing: () => boolean,
  ) {}

  private async take(answer: string | undefined): Promise<void> {
    const { desk } = this;
    const proposals = proposalsIn(answer ?? '').slice(0, MOST_PER_ANSWER);
    desk.counts.contracts.proposed += proposals.length;
    const checked = proposals.map((each) => check(desk, each)).filter((each) => typeof each !== 'string');
    const quoted = checked.flatMap(({ quote, claim, callable }, index) =>
      quote && claim ? [{ callable, quote, claim, index }] : [],
    );
    const reviews = inGroups(quoted, MOST_PER_REVIEW);
    this.allowance.left -= reviews.length;
    const doubts = (await Promise.all(reviews.map((items) => review(desk, items)))).flat();
    checked.forEach((each, index) =>
      this.offer(offerOf(desk, each, doubts[quoted.findIndex((item) => item.index === index)])),
    );
  }

  private async each(
    task: 'contracts' | 'mined',
    batches: readonly Callable[][],
    cardOf: (callable: Callable) => string,
    allowance: Allowance,
  ): Promise<void> {
    const { desk } = this;
    const one = async (batch: readonly Callable[]): Promise<void> => {
      const { briefing } = desk;
      const fields = {
        ...briefing.heading,
        functions: batch.map(cardOf),
        general: briefing.generalDocs(batch),
        types: briefing.typesOf(batch),
        others: briefing.others(batch, batch, desk.premises.neverCall).slice(0, 30),
      };
      const question = {
        tier: 'strong',
        slot: [task, batch.map(({ name }) => name)],
        compose: () => ({ task, fields }),
      } as const;
      if (!this.isClosing() || desk.hasAnswer(question)) await this.take(await desk.ask(question, allowance));
    };
    await pMap(batches, one, { concurrency: Math.ceil(desk.premises.settings.llm.concurrency / 2) });
  }

  readDocs(): Promise<void> {
    const { briefing } = this.desk;
    return this.each('contracts', batchesOf(this.desk), (callable) => briefing.card(callable), this.allowance);
  }

  checkMined(allowance: Allowance): Promise<void> {
    const { desk } = this;
    const minedOf = ({ name }: Callable): string[] =>
      desk.mined.get(name)?.map((each) => `  Mined: ${claimText(desk.model.get(name), each)}`) ?? [];
    const batches = batchesOf(desk).filter((batch) =>
      batch.some((each) => desk.briefing.docsOf(each) !== '' && minedOf(each).length > 0),
    );
    return this.each(
      'mined',
      batches,
      (callable) => [desk.briefing.card(callable), ...minedOf(callable)].join('\n'),
      allowance,
    );
  }
}
