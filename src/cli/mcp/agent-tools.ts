// What an agent can do between runs: read the API, see what is uncovered, and try programs and contracts.
import { ModelSession } from '../../llm/tasks/session.js';
import { DOUBTS, doubtsAfter, functionReviewFields } from '../../llm/tasks/review.js';
import { AssertionWriter } from '../../llm/tasks/assertions/writer.js';
import { checkProposal, type ContractProposal } from '../../llm/tasks/contracts/proposals.js';
import { silentClient } from '../../pipeline/model.js';
import { type Opening, openSites } from '../../pipeline/stages/build.js';
import { openSubject } from '../../pipeline/stages/analyze.js';
import { render, templateText } from '../../llm/client/template.js';
import { reviewId, SubmissionStore } from '../../llm/tasks/submissions.js';

const FUNCTIONS_PER_PAGE = 60;
const MOST_GAPS = 40;
const MOST_EXCERPTS = 6;

export class AgentTools {
  private constructor(
    private readonly session: ModelSession,
    private readonly store: SubmissionStore,
  ) {}

  static async open(opening: Opening, scratch: string, store: SubmissionStore): Promise<AgentTools> {
    const subject = await openSubject(opening);
    const sites = await openSites(subject, scratch, opening.progress);
    const session = await ModelSession.open({ ...subject, sites }, silentClient(subject.settings.llm));
    await session.meter.measureSearch(session.spec);
    return new AgentTools(session, store);
  }

  readApi(search: string, offset: number): object {
    const { briefing, spec, subject } = this.session;
    const all = spec.callables.filter(
      ({ name, operation }) =>
        operation.kind === 'call' && !subject.neverCall.has(name) && name.toLowerCase().includes(search.toLowerCase()),
    );
    const page = all.slice(offset, offset + FUNCTIONS_PER_PAGE);
    return {
      ...briefing.heading,
      total: all.length,
      ...(offset + FUNCTIONS_PER_PAGE < all.length && { nextOffset: offset + FUNCTIONS_PER_PAGE }),
      functions: page.map((callable) => briefing.contractCard(callable)),
      general: briefing.generalDocs(page),
      types: briefing.typesOf(page),
    };
  }

  /** `suite` is the folder of the last run's tests, which count as covered. */
  async readUncovered(search: string, suite: string): Promise<object> {
    const { coverage, subject } = this.session;
    await this.session.meter.measureSuite(suite);
    const isPublicOnly = subject.settings.llm.public_only;
    const gaps = coverage
      .gaps()
      .filter(
        ({ name, file, entries }) => (!isPublicOnly || entries.includes(name)) && `${file} ${name}`.includes(search),
      );
    return {
      total: gaps.length,
      functions: gaps.slice(0, MOST_GAPS).map((gap, index) => ({
        name: gap.name,
        file: gap.file,
        missedBranches: gap.missed,
        reachedThrough: gap.entries,
        ...(index < MOST_EXCERPTS && !isPublicOnly && { source: coverage.excerpt(gap) }),
      })),
    };
  }

  async trySequence(code: string): Promise<object> {
    const { outcome, isRepeat } = await this.session.tryAnswer(code);
    if (outcome.stage !== 'valid')
      return { valid: false, stage: outcome.stage, error: outcome.reason, line: outcome.code };
    const assertions = new AssertionWriter(this.session, outcome);
    await assertions.gather();
    const failed = await assertions.judge();
    await this.store.addProgram(code);
    return {
      valid: true,
      calls: outcome.calls.slice(0, 200),
      reachesNewCode: outcome.isNovel && !isRepeat,
      assertions: {
        held: outcome.assertions.map(({ node }) => node.text),
        failed: failed.map(({ node, quote }) => ({ condition: node.text, quotesTheDocs: quote !== undefined })),
        refused: assertions.refused,
      },
      warning: outcome.warning,
      next: outcome.warning
        ? 'It is kept for the search, but cannot be a test of the suite until that warning is mended.'
        : 'It is kept, and goes into every later run.',
    };
  }

  async proposeContract(proposal: ContractProposal): Promise<object> {
    const checked = checkProposal(this.session, proposal);
    if (typeof checked === 'string') return { accepted: false, error: checked };
    const { callable, quote, claim } = checked;
    const earlier = this.store.read().contracts.find((each) => reviewId(each) === reviewId({ proposal }));
    if (earlier && earlier.doubt !== DOUBTS.unreviewed)
      return { accepted: true, next: `It was reviewed before: ${earlier.doubt ?? 'it follows from the docs'}.` };
    await this.store.putContract({ proposal, doubt: DOUBTS.unreviewed });
    if (!claim) return { accepted: true };
    if (!quote)
      return {
        accepted: true,
        quoteFound: false,
        next: 'With no quotation from the docs, a violation is only doubtful.',
      };
    const prompt = render(
      templateText('review'),
      functionReviewFields(this.session.briefing, [{ callable, quote, claim }]),
      Infinity,
    );
    return {
      accepted: true,
      quoteFound: true,
      review: { id: reviewId({ proposal }), prompt },
      next: 'It counts as documented only once this review has been answered, by answer_prompt. Have a fresh context answer it if you can.',
    };
  }

  /** Returns whether such a review was open. A review is answered once. */
  async answerReview(id: string, answer: string): Promise<boolean> {
    const entry = this.store.read().contracts.find((each) => reviewId(each) === id && each.doubt === DOUBTS.unreviewed);
    if (entry) await this.store.putContract({ proposal: entry.proposal, doubt: doubtsAfter(answer, 1)[0] });
    return entry !== undefined;
  }
}
