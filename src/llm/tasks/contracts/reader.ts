// A model reads the docs and proposes contracts, and checks what the miner found against the docs.
import pMap from 'p-map';
import type { Callable } from '../../../program/api-spec.js';
import { inGroups } from '../../../program/lists.js';
import { claimText } from '../../../search/oracles/oracle-set.js';
import type { SearchProposal } from '../../../search/proposals.js';
import type { ModelLoop } from '../../loop.js';
import type { ModelSession } from '../session.js';
import { DOUBTS, MOST_PER_REVIEW, reviewFunctions } from '../review.js';
import { type CheckedProposal, checkProposal, proposalsIn } from './proposals.js';

/** Functions whose docs the model reads in one request. */
const BATCH = 6;
const MOST_PER_ANSWER = 60;

/** Documented functions come first, in the order of their headers, so that neighbours are read together. */
export function batchesOf({ spec, briefing, subject }: ModelSession): Callable[][] {
  const calls = spec.callables.filter(
    ({ name, operation, contract }) => operation.kind === 'call' && !contract.unusable && !subject.neverCall.has(name),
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

export function searchProposalOf(
  session: ModelSession,
  checked: CheckedProposal,
  reviewed: string | undefined,
): SearchProposal {
  const doubt = checked.quote ? reviewed : DOUBTS.unquoted;
  session.counts.contracts.kept++;
  if (checked.claim && !doubt) session.counts.contracts.grounded++;
  return { amend: (spec) => spec.with({ [checked.callable.name]: checked.amend(spec, doubt) }) };
}

export class ContractReader {
  constructor(
    private readonly session: ModelSession,
    private readonly loop: ModelLoop,
    private readonly propose: (proposal: SearchProposal) => void,
    private readonly isClosing: () => boolean,
  ) {}

  private async take(answer: string): Promise<void> {
    const { session } = this;
    const proposals = proposalsIn(answer).slice(0, MOST_PER_ANSWER);
    session.counts.contracts.proposed += proposals.length;
    const checked = proposals.map((each) => checkProposal(session, each)).filter((each) => typeof each !== 'string');
    const quoted = checked.flatMap(({ quote, claim, callable }, index) =>
      quote && claim ? [{ callable, quote, claim, index }] : [],
    );
    const reviews = inGroups(quoted, MOST_PER_REVIEW);
    // Reviews use up the quota, but are sent even beyond it, since without one a claim is only doubtful.
    this.loop.quota -= reviews.length;
    const doubts = (await Promise.all(reviews.map((items) => reviewFunctions(session, items)))).flat();
    checked.forEach((each, index) =>
      this.propose(searchProposalOf(session, each, doubts[quoted.findIndex((item) => item.index === index)])),
    );
  }

  private async askAbout(
    task: 'contracts' | 'mined',
    batches: readonly Callable[][],
    cardOf: (callable: Callable) => string,
    loop: ModelLoop,
  ): Promise<void> {
    const { session } = this;
    const one = async (batch: readonly Callable[]): Promise<void> => {
      const { briefing } = session;
      const fields = {
        ...briefing.heading,
        functions: batch.map(cardOf),
        general: briefing.generalDocs(batch),
        types: briefing.typesOf(batch),
        others: briefing.others(batch, batch).slice(0, 30),
      };
      const question = {
        tier: 'strong',
        slot: [task, batch.map(({ name }) => name)],
        compose: () => ({ task, fields }),
      } as const;
      if (!this.isClosing() || loop.hasAnswer(question))
        await loop.run({ question, try: (answer) => this.take(answer) });
    };
    await pMap(batches, one, { concurrency: Math.ceil(session.subject.settings.llm.concurrency / 2) });
  }

  readDocs(): Promise<void> {
    const { briefing } = this.session;
    return this.askAbout('contracts', batchesOf(this.session), (callable) => briefing.card(callable), this.loop);
  }

  checkMined(loop: ModelLoop): Promise<void> {
    const { session } = this;
    const minedOf = ({ name }: Callable): string[] =>
      session.mined.get(name)?.map((each) => `  Mined: ${claimText(session.spec.get(name), each)}`) ?? [];
    const batches = batchesOf(session).filter((batch) =>
      batch.some((each) => session.briefing.docsOf(each) !== '' && minedOf(each).length > 0),
    );
    return this.askAbout(
      'mined',
      batches,
      (callable) => [session.briefing.card(callable), ...minedOf(callable)].join('\n'),
      loop,
    );
  }
}
