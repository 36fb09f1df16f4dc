// What a finding is, and the names that stay the same from run to run: its family and its id.
import { contentId } from '../program/content-id.js';
import { plainName } from '../program/cpp-name.js';
import type { ApiSpec } from '../program/api-spec.js';
import { namedOnly } from '../program/lexicon.js';
import type { Sequence, Step } from '../program/sequence.js';
import type { Invariant, SequenceTest } from '../program/test-case.js';
import { snake, words } from '../program/words.js';
import type { Violation } from '../search/oracles/violation-log.js';
import type { WitnessBuilds } from './builds/named.js';
import type { Weighing } from './weigh.js';

/** A run that ends badly, as opposed to one that gives a wrong result. */
export const isBadEnding = (kind: string): kind is 'crash' | 'hang' | 'leak' =>
  kind === 'crash' || kind === 'hang' || kind === 'leak';

/** A violation that has been shrunk and put into words. It becomes a finding once its witness is seen to fail. Only a search's violations are weighed. */
export interface Defect extends Partial<Weighing> {
  readonly kind: Exclude<Violation['kind'], 'mending'>;
  /** The rule that is broken, such as `round-trip(parse, print)`. Variants like `parse_with_length` share it. */
  readonly family: string;
  /** The key of the very rule or promise in the search's violation log. */
  readonly key: string;
  readonly functions: readonly string[];
  /** One line. */
  readonly reason: string;
  readonly expected: string;
  readonly why: string;
  readonly test: SequenceTest;
  /** The builds that show it, if the usual ones do not. */
  readonly builds?: WitnessBuilds;
  /** Its witness needs an alarm, though it is no hang in the usual builds. */
  readonly mayHang?: boolean;
}

/** A sequence as a test that makes no observer calls of its own. `focus` is the id of the step that it is about. */
export function sequenceTest(sequence: Sequence, focus: number, invariants: readonly Invariant[] = []): SequenceTest {
  const throws = invariants.flatMap((each): Invariant[] =>
    'thrower' in each && each.thrower !== undefined
      ? [{ ref: { step: each.thrower }, expected: { kind: 'thrown', type: '' }, ground: each.ground }]
      : [],
  );
  return {
    kind: 'sequence',
    id: contentId(sequence),
    sequence,
    focus,
    observers: [],
    invariants: [...throws, ...invariants],
  };
}

/** The key of a defect that is a bad ending of this function. */
export const endingKey = (kind: string, name: string): string => `${kind}(${name})`;

export interface Finding extends Omit<Defect, 'test'> {
  readonly id: string;
  readonly happened: string;
  /** The witness. */
  readonly source: string;
  /** Whether the fault shows only with sanitizers. */
  readonly needsSanitizers: boolean;
  /** Of a crash: the places on the stack, by paths from the library's root. */
  readonly stack?: readonly { readonly file: string; readonly line: number }[];
  /** Of a bad access to the heap: the place in the library where the block was allocated. */
  readonly block?: string;
  /** Of a leak: the library's functions in which the memory was allocated, the innermost first. */
  readonly allocatedIn?: readonly string[];
  /** The witness's calls, unless a model wrote them. */
  readonly steps?: readonly Step[];
  /** Other broken rules that seem to have the same cause. */
  readonly also: readonly Defect[];
}

/** The plainest function of which this one is a variant, as `parse` is for `parse_with_length`. */
function plainestVariant({ api }: ApiSpec, name: string): string {
  const isVariantOf = (other: string): boolean =>
    name.startsWith(other) &&
    words(name).slice(0, words(other).length).join() === words(other).join() &&
    words(name.slice(other.length)).every((word) => namedOnly('variant', word) || /^\d/.test(word));
  const found = api.functions.map((each) => each.name).filter(isVariantOf);
  return found.sort((a, b) => a.length - b.length)[0] ?? name;
}

export function familyOf(spec: ApiSpec, topic: string, functions: readonly string[]): string {
  return `${topic}(${functions.map((name) => plainName(plainestVariant(spec, name))).join(', ')})`;
}

/** Such as `parse-3fa9c1`. It depends on the family alone, so no seed, value or line changes it, and a stored family gives it again. */
export function idOf(family: string): string {
  const subject = /\(([^,()]*)[^()]*\)$/.exec(family)?.[1] ?? '';
  return `${snake(subject).replaceAll('_', '-').slice(0, 40) || 'library'}-${contentId(family).slice(0, 6)}`;
}
