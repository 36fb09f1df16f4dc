// Makes a finding of a defect, by printing its witness and seeing it fail.
import { witnessExtension } from '../build/property-programs.js';
import { comparedValues } from '../emit/claims.js';
import { printWitness } from '../emit/witness.js';
import { brokenStandardCheck } from '../exec/programs/outcome.js';
import type { ApiSpec } from '../program/api-spec.js';
import { ownName } from '../program/cpp-name.js';
import { Lifetimes, withCleanup } from '../program/lifetimes.js';
import { refIn, type Sequence, type Step } from '../program/sequence.js';
import type { SequenceTest } from '../program/test-case.js';
import { type Defect, familyOf, type Finding, idOf, isBadEnding } from './finding.js';
import { reproduce, type Witness, type WitnessSites } from './run-witness.js';
import { headingFor, type WitnessPurpose } from './text.js';
import { sign, withSigns } from './weigh.js';
import type { WitnessFailure } from './witness-outcome.js';

/** The harness gives up after milliseconds of work. A witness waits this long before it calls that a hang. */
export const HANG_SECONDS = 3;

/** In a sanitizer's report: where a block was allocated, and that an address is in the witness's own frame. */
const BLOCK_PLACE = /allocated by .*\n.*\n.* (\S+)\n/;
const IN_WITNESS = /is located in stack .*\n.* in main /;

/** Drops the cleanup after a call that crashes or hangs. No run got that far, so none showed what is left to release. */
function cutShort(spec: ApiSpec, { kind, test }: Defect): SequenceTest | undefined {
  const { steps, cleanup } = test.sequence;
  const at = cleanup.findIndex(({ id }) => id === test.focus);
  const isAtScopeEnd = at >= 0 && new Lifetimes(spec, steps).find(cleanup[at]?.args[0])?.isAutomatic;
  return (kind === 'crash' || kind === 'hang') && !isAtScopeEnd
    ? { ...test, sequence: { steps, cleanup: cleanup.slice(0, at + 1) } }
    : undefined;
}

/** Whether the last call gave no object, where a mended library may give one that the witness would then leak. */
export function mayLeakWhenMended(spec: ApiSpec, { steps, cleanup }: Sequence): boolean {
  const releases = (all: readonly Step[]): number =>
    all.filter(({ args }) => args.some((arg) => refIn(arg)?.step === steps.at(-1)?.id)).length;
  return releases(withCleanup(spec, steps).cleanup) > releases(cleanup);
}

/** The C functions that gave the witness's `actual` and `expected`, and the methods that wrote them through a pointer. */
function originsIn(spec: ApiSpec, { sequence, invariants: [claim] }: SequenceTest): { name: string; from: string }[] {
  return (claim && 'holds' in claim ? comparedValues(claim.holds) : []).flatMap(({ name, ref }) => {
    const op = sequence.steps.find(({ id }) => id === ref.step)?.op ?? '';
    const isNamed = spec.find(op)?.operation.kind === 'call' && (ref.arg !== undefined || !op.includes('::'));
    return isNamed ? [{ name, from: ownName(op) }] : [];
  });
}

const uncast = (text: string): string => text.replace(/static_cast<long>\(([\w:]+)\)/g, '$1');

/** What happened, in one line. */
export function describeFailure(spec: ApiSpec, test: SequenceTest, failure: WitnessFailure): string {
  if (failure.kind === 'hang') return `it was still running after ${HANG_SECONDS} seconds`;
  if (failure.kind !== 'wrong value') return failure.reason;
  const { claim, values } = failure;
  const origins = originsIn(spec, test)
    .filter(({ name }) => claim.includes(name))
    .map(({ name, from }) => `${name} comes from ${from}`);
  const shown = values.replace(/[^\x20-\x7e]/g, (each) => (each === '\n' ? '\\n' : '?'));
  return `${uncast(claim.replace(/\btest_(?=\w+\()/g, ''))} should hold, but ${uncast(shown)}${origins.length > 0 ? ` (${origins.join(', and ')})` : ''}`;
}

/** Names a crash after the library's innermost function on the stack, so that every way into it is one finding. */
function withStack(spec: ApiSpec, defect: Defect, failure: Extract<WitnessFailure, { kind: 'crash' }>): Defect {
  const [inner] = failure.stack.functions;
  // The harness keeps the caller's variables on the heap, where it cannot tell whose a far access or a free was.
  const others = defect.signs?.filter(({ name }) => name !== 'own-memory') ?? [];
  const isCallers =
    IN_WITNESS.test(failure.report) &&
    others.length < (defect.signs?.length ?? 0) &&
    others.every(({ name }) => name !== 'input-triggered');
  const stray = sign('in-witness', 'it strays into a variable of the witness, or frees one');
  const blamed = isCallers ? withSigns({ ...defect, signs: others }, stray) : defect;
  if (failure.isDeliberate && brokenStandardCheck(failure.report) === undefined) return defect;
  if (inner) return { ...blamed, family: familyOf(spec, defect.kind, [inner]) };
  return withSigns(defect, sign('outside-library', 'the fault is not inside the library'));
}

/** Such a defect is named after the call that gave the result, wherever its witness then crashes. */
const isAboutResult = ({ builds, test }: Defect): boolean => builds?.length === 2 || test.invariants.length > 0;

export interface Confirming {
  readonly sites: WitnessSites;
  readonly purpose: WitnessPurpose;
}

/** Undefined unless the witness fails as the defect says. `name` is that of its file, with no extension. */
export async function confirm(
  spec: ApiSpec,
  { sites, purpose }: Confirming,
  defect: Defect,
  name: string,
): Promise<Finding | undefined> {
  const { library } = sites.sanitized;
  const [cut, seconds] = [cutShort(spec, defect), defect.kind === 'hang' || defect.mayHang ? HANG_SECONDS : undefined];
  const isAbrupt = !!cut || (defect.kind === 'relation' && mayLeakWhenMended(spec, defect.test.sequence));
  const sourceOf = (described: Defect): string =>
    printWitness(spec, library, cut ?? defect.test, headingFor(described, library.name, purpose), seconds, isAbrupt);
  const witness = { file: name + witnessExtension(library, sourceOf(defect)), source: sourceOf(defect) };
  const shown = await reproduce(sites, witness, isBadEnding(defect.kind) ? defect.kind : 'wrong value');
  if (!shown) return undefined;
  const { failure, needsSanitizers } = shown;
  const final = failure.kind === 'crash' && !isAboutResult(defect) ? withStack(spec, defect, failure) : defect;
  return {
    ...final,
    id: idOf(final.family),
    happened: describeFailure(spec, defect.test, failure),
    source: sourceOf(final),
    ...(failure.kind === 'crash' && { stack: failure.stack.places, block: BLOCK_PLACE.exec(failure.report)?.[1] }),
    ...(failure.kind === 'leak' && { allocatedIn: failure.stack.functions }),
    steps: defect.test.sequence.steps,
    needsSanitizers,
    also: [],
  };
}

/** The same for a model's assertion, which comes with its witness. */
export async function confirmAssertion(
  sites: WitnessSites,
  witness: Required<Witness>,
  described: Pick<Finding, 'family' | 'functions' | 'reason' | 'expected' | 'why' | 'happened' | 'doubt'>,
): Promise<Finding | undefined> {
  const shown = await reproduce(sites, witness, 'wrong value');
  const { family } = described;
  return (
    shown && {
      ...described,
      id: idOf(family),
      kind: 'contract',
      key: family,
      source: witness.source,
      needsSanitizers: shown.needsSanitizers,
      also: [],
    }
  );
}
