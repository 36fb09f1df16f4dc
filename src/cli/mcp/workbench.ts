// What an agent can do between runs: read the API, see what is uncovered, and try programs and contracts.
import { ModelSession } from '../../llm/author/session.js';
import { DOUBTS, doubtsAfter, reviewFields } from '../../llm/author/grounding.js';
import { Asserter } from '../../llm/author/invariants.js';
import { check, type Proposal } from '../../llm/author/proposals.js';
import { NOBODY } from '../../pipeline/stages/authorship.js';
import { type Opening, openSites } from '../../pipeline/stages/build.js';
import { openSubject } from '../../pipeline/stages/analyze.js';
import { Client } from '../../llm/client/client.js';
import { render, templateText } from '../../llm/client/template.js';
import { reviewId, SubmissionStore } from '../../llm/submissions.js';

const PAGE = 60;
const MOST_GAPS = 40;
const MOST_EXCERPTS = 6;

export class Workbench {
  private constructor(
    private readonly session: ModelSession,
    private readonly store: SubmissionStore,
  ) {}

  static async open(opening: Opening, scratch: string, store: SubmissionStore): Promise<Workbench> {
    const subject = await openSubject(opening);
    const sites = await openSites(subject, scratch, opening.progress);
    const session = await ModelSession.open(
      { ...subject, sites },
      new Client({ cheap: NOBODY, strong: NOBODY }, subject.settings.llm, true),
    );
    await session.measureSearch();
    return new Workbench(session, store);
  }

  readApi(search: string, offset: number): object {
    const { briefing, spec, premises } = this.session;
    const all = spec.callables.filter(
      ({ name, operation }) =>
        operation.kind === 'call' && !premises.neverCall.has(name) && name.toLowerCase().includes(search.toLowerCase()),
    );
    const page = all.slice(offset, offset + PAGE);
    return {
      ...briefing.heading,
      total: all.length,
      ...(offset + PAGE < all.length && { nextOffset: offset + PAGE }),
      functions: page.map((callable) => briefing.contractCard(callable)),
      general: briefing.generalDocs(page),
      types: briefing.typesOf(page),
    };
  }

  /** `suite` is the folder of the last run's tests, which count as covered. */
  async readUncovered(search: string, suite: string): Promise<object> {
    const { reach, premises } = this.session;
    await this.session.measureSuite(suite);
    const isPublicOnly = premises.settings.llm.public_only;
    const gaps = reach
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
        ...(index < MOST_EXCERPTS && !isPublicOnly && { source: reach.excerpt(gap) }),
      })),
    };
  }

  async trySequence(code: string): Promise<object> {
    const { admission, isRepeat } = await this.session.admit(code);
    if (admission.stage !== 'valid')
      return { valid: false, stage: admission.stage, error: admission.reason, line: admission.code };
    const asserter = new Asserter(this.session, admission);
    await asserter.gather();
    const failed = await asserter.judge();
    await this.store.addProgram(code);
    return {
      valid: true,
      calls: admission.calls.slice(0, 200),
      reachesNewCode: admission.isNovel && !isRepeat,
      assertions: {
        held: admission.assertions.map(({ node }) => node.text),
        failed: failed.map(({ node, quote }) => ({ condition: node.text, quotesTheDocs: quote !== undefined })),
        refused: asserter.refused,
      },
      warning: admission.objection,
      next: admission.objection
        ? 'It is kept for the search, but cannot be a test of the suite until that warning is mended.'
        : 'It is kept, and goes into every later run.',
    };
  }

  async proposeContract(proposal: Proposal): Promise<object> {
    const checked = check(this.session, proposal);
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
    const prompt = render(templateText('review'), reviewFields(this.session, [{ callable, quote, claim }]), Infinity);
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
