// Asks for a valid program's assertions, as LISA does: one chunk of statements at a time, each assertion verified by running.
import type { Fields } from '../../client/template.js';
import type { Quote } from '../../../program/contract.js';
import { identifiersIn } from '../../../program/words.js';
import { uses } from '../../../build/llm-settings.js';
import type { ModelQuestion } from '../../client/client.js';
import type { ModelLoop } from '../../loop.js';
import type { ModelSession, ValidProgram } from '../session.js';
import { quoteIn } from '../../answers/quotations.js';
import { DOUBTS, MOST_PER_REVIEW, reviewFunctions } from '../review.js';
import { conditionsIn } from '../../answers/assertions.js';
import { blocksIn } from '../../answers/code.js';
import { chunkEnds, listing, type PlacedAssertion, type ModelProgram } from '../../answers/program.js';
import type { VariedCases } from '../programs/trial.js';
import { type CandidateAssertion, callablesIn, type RefusedAssertion, tryAssertions, vetAssertion } from './vetting.js';

/** An assertion that kept failing. With no doubt, it is a finding. */
export interface FailedAssertion extends CandidateAssertion {
  readonly program: ModelProgram;
  readonly doubt: string | undefined;
  readonly varied: VariedCases | undefined;
}

interface AssertionRound {
  /** For a repair. None holds a value that was observed, which the model would only copy. */
  readonly complaints: readonly string[];
  /** Those that failed and quote no docs. */
  readonly unquoted: readonly CandidateAssertion[];
}

const MOST_REPAIRS = 5;
const MOST_PER_ANSWER = 8;
/** A failed assertion is a finding only if it held in so many cases with other inputs. */
const LEAST_CASES = 3;

/** Only some ways of varying inputs leave a given assertion true of a correct library, so the best way counts. */
function bestOf(tallies: readonly VariedCases[]): VariedCases | undefined {
  return tallies.toSorted((a, b) => b.held - b.broken - (a.held - a.broken))[0];
}

/** The assertions of one program. */
export class AssertionWriter {
  private readonly accepted: CandidateAssertion[] = [];
  /** Those that fail and quote the docs. No repair may change or replace these. */
  private readonly documentedFailures: CandidateAssertion[] = [];
  /** Failing assertions that the model took back, each with the sentence of the docs that made it do so. */
  private readonly withdrawn = new Map<CandidateAssertion, Quote>();
  private readonly unquoted: CandidateAssertion[] = [];
  readonly refused: RefusedAssertion[] = [];

  constructor(
    private readonly session: ModelSession,
    private readonly valid: ValidProgram,
  ) {}

  /** Whether it is about the same value as a documented failure, and so might only copy what the library does. */
  private isRewrite({ subjects }: CandidateAssertion): boolean {
    return this.documentedFailures.some((each) => each.subjects.some((subject) => subjects.includes(subject)));
  }

  /** Vets and runs the assertions of one answer. */
  private async round(assertions: readonly PlacedAssertion[]): Promise<AssertionRound> {
    const { session, accepted, documentedFailures } = this;
    const counts = session.counts.assertions;
    const vetted = assertions.map((each) => vetAssertion(session, this.valid.program, each));
    const fresh = vetted
      .filter((each) => 'node' in each)
      .filter(
        (each, index, all) =>
          ![...accepted, ...documentedFailures, ...all.slice(0, index)].some(({ form }) => form === each.form),
      );
    const rewrites = fresh.filter((each) => this.isRewrite(each));
    const tried = await tryAssertions(
      session,
      this.valid.program,
      accepted,
      fresh.filter((each) => !rewrites.includes(each)),
    );
    const refused = [...vetted.filter((each) => 'reason' in each), ...tried.refused];
    accepted.push(...tried.held);
    documentedFailures.push(...tried.failed.filter(({ quote }) => quote));
    this.refused.push(...refused);
    counts.proposed += fresh.length + refused.length - tried.refused.length;
    counts.refused += refused.length;
    counts.refusedRepairs += rewrites.length;
    return {
      unquoted: tried.failed.filter(({ quote }) => !quote),
      complaints: [
        ...refused.map(({ condition, reason }) => `- \`${condition}\` is refused: ${reason}.`),
        ...tried.failed.map(
          ({ node, quote }) => `- \`${node.text}\` is false${quote ? ', and it quotes the docs' : ''}.`,
        ),
      ],
    };
  }

  private withdraw(code: string): void {
    const called = callablesIn(
      this.session,
      this.valid.program.statements.map(({ node }) => node),
    );
    for (const { condition, quotation } of conditionsIn(code, 'withdraw')) {
      const failed = this.documentedFailures.find(
        ({ node }) => node.text.replace(/\s/g, '') === condition.replace(/\s/g, ''),
      );
      const quote = called.map((each) => quoteIn(each, quotation)).find(Boolean);
      if (failed && quote && quote.text !== failed.quote?.text) this.withdrawn.set(failed, quote);
    }
  }

  private fieldsFor(start: number, end: number, complaints: readonly string[]): Fields {
    const { session } = this;
    const { program } = this.valid;
    const { briefing } = session;
    const nodes = program.statements.map(({ node }) => node);
    const own = callablesIn(session, nodes.slice(start, end));
    const earlier = callablesIn(session, nodes.slice(0, start)).filter((each) => !own.includes(each));
    const types = [...own, ...earlier]
      .flatMap(({ contract }) => [...contract.yields, ...contract.roles])
      .flatMap((each) => ('type' in each ? [each.type] : []));
    const observers = session.spec.callables.filter(
      (each) =>
        !own.includes(each) &&
        each.contract.roles.some((role) => role.kind === 'object' && types.includes(role.type)) &&
        session.isObserver(each.name),
    );
    return {
      ...briefing.heading,
      prefix: listing(program, this.accepted, 0, start),
      chunk: listing(program, this.accepted, start, end),
      complaints: complaints.join('\n'),
      functions: [...own, ...earlier.filter((each) => !observers.includes(each))].map((each) =>
        briefing.contractCard(each),
      ),
      observers: observers.map((each) => briefing.contractCard(each)),
      general: uses(session.subject.settings.llm, 'docs') ? briefing.generalDocs(own) : [],
      types: briefing.typesOf(own),
    };
  }

  /** Asks for the assertions at the end of a chunk. Returns whether the model answered. */
  private async chunk(start: number, end: number, loop: ModelLoop): Promise<boolean> {
    const question = (attempt: number, complaints: readonly string[]): ModelQuestion => ({
      tier: 'strong',
      slot: ['invariants', this.valid.program.id, end, attempt],
      compose: () => ({
        task: attempt === 0 ? 'invariants' : 'invariants-repair',
        fields: this.fieldsFor(start, end, complaints),
      }),
    });
    const rounds = await loop.run<AssertionRound & { answer: string }>({
      question: question(0, []),
      try: async (answer, last) => {
        // A model that repeats itself stands by its answer, so no further repair is asked for.
        if (answer === last?.answer) return { ...last, complaints: [] };
        const code = blocksIn(answer).join('\n');
        this.withdraw(code);
        const assertions = conditionsIn(code).slice(0, MOST_PER_ANSWER);
        return { answer, ...(await this.round(assertions.map((each) => ({ ...each, after: end })))) };
      },
      repair: {
        most: uses(this.session.subject.settings.llm, 'repair') ? MOST_REPAIRS : 0,
        question: ({ complaints }, all) => (complaints.length > 0 ? question(all.length, complaints) : undefined),
      },
    });
    this.unquoted.push(...(rounds.at(-1)?.unquoted ?? []));
    return rounds.length > 0;
  }

  /** Takes the program's own assertions, then asks for more. It stops at a documented failure, beyond which the state means little. */
  async gather(loop?: ModelLoop): Promise<void> {
    const { session } = this;
    const { program } = this.valid;
    this.unquoted.push(...(await this.round(program.assertions)).unquoted);
    const calls = (start: number, end: number): CandidateAssertion['callable'][] =>
      callablesIn(
        session,
        program.statements.slice(start, end).map(({ node }) => node),
      );
    const releases = (callable: CandidateAssertion['callable']): boolean =>
      callable?.contract.roles.some((role) => role.kind === 'object' && role.effect === 'destroys') ?? false;
    // Nothing can be said of objects that are gone.
    const useful = program.statements.findLastIndex((_, index) => !calls(index, index + 1).every(releases)) + 1;
    const ends = uses(session.subject.settings.llm, 'chunks')
      ? [...new Set(chunkEnds(program).map((end) => Math.min(end, useful)))]
      : [useful];
    let [start, isAsserted] = [0, program.assertions.length > 0];
    for (const end of ends) {
      if (!loop || this.documentedFailures.length > 0 || calls(start, end).length === 0) continue;
      if (await this.chunk(start, end, loop)) isAsserted = true;
      start = end;
    }
    session.counts.asserted += Number(isAsserted);
  }

  /** Decides which assertions count as documented. It leaves those that held with the program, and returns the others. */
  async judge(): Promise<FailedAssertion[]> {
    const { session, valid, accepted, documentedFailures } = this;
    const { program } = valid;
    const quoted = [...documentedFailures, ...accepted]
      .flatMap((each) => (each.quote && each.callable ? [{ each, quote: each.quote, callable: each.callable }] : []))
      .slice(0, MOST_PER_REVIEW);
    const probes = quoted.map(({ each }) => each);
    const claims = quoted.map(({ each, ...item }) => ({
      ...item,
      claim: `\`${each.node.text}\` must hold where it is asserted`,
    }));
    const [doubts, tallies] =
      quoted.length === 0
        ? [[], []]
        : await Promise.all([
            reviewFunctions(session, claims, listing(program, probes)),
            session.trials.vary(session.spec, program, probes),
          ]);
    const doubtOf = (candidate: CandidateAssertion, holds: boolean): Pick<FailedAssertion, 'doubt' | 'varied'> => {
      const index = probes.indexOf(candidate);
      const varied = bestOf(tallies[index] ?? []);
      const isUsual = varied ? varied.held > varied.broken && (holds || varied.held >= LEAST_CASES) : holds;
      return { varied, doubt: index < 0 ? DOUBTS.unquoted : (doubts[index] ?? (isUsual ? undefined : DOUBTS.rare)) };
    };
    valid.assertions = accepted.map((each) => ({
      node: each.node,
      after: each.after,
      seen: each.seen,
      quote: doubtOf(each, true).doubt ? undefined : each.quote,
    }));
    valid.disputed = [...documentedFailures, ...this.unquoted].flatMap(({ node }) => identifiersIn(node.text));
    session.counts.assertions.held += accepted.length;
    session.counts.assertions.documented += valid.assertions.filter(({ quote }) => quote).length;
    return [...documentedFailures, ...this.unquoted].map((failed) => {
      const { doubt, varied } = doubtOf(failed, false);
      const exception = this.withdrawn.get(failed);
      return {
        ...failed,
        program,
        varied,
        doubt: exception ? `the model withdrew it, since the docs also say "${exception.text}"` : doubt,
      };
    });
  }
}
