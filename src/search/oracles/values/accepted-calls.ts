// The arguments with which each function has succeeded. New values are made from them, since few random ones are valid.
import { z } from 'zod';
import type { ApiSpec } from '../../../program/api-spec.js';
import type { FoundLaw } from '../../../program/contract.js';
import type { Random } from '../../../program/random.js';
import { type Arg, isBytes, lengthOf, NULL, refIn, type Step, textsIn } from '../../../program/sequence.js';
import { argSchema } from '../../../program/stored-steps.js';

/** Of the law whose variant lists such arguments, so that every slice can start from them. It gives no rule. */
export const ACCEPTED = 'accepted-calls';
/** With fewer accepted calls than this, a function's inputs are still to be found. */
export const FEW_EXAMPLES = 6;
const MOST_KEPT = 48;
/** How many calls may have texts of one form. */
const MOST_ALIKE = 4;
const LONGEST_STORED = 200;

const storedCalls = z.array(z.array(argSchema));

interface AcceptedCall {
  readonly args: readonly Arg[];
  /** Texts that differ only in their words and numbers have one form. Empty if it has no text. */
  readonly form: string;
}

function acceptedCall(args: readonly Arg[]): AcceptedCall {
  const texts = textsIn([{ id: 0, op: '', args }]);
  return { args, form: texts.map((text) => text.replace(/[a-z\d]+/gi, 'a')).join('\n') };
}

export class AcceptedCalls {
  private readonly calls = new Map<string, AcceptedCall[]>();

  constructor(
    private readonly spec: ApiSpec,
    private readonly random: Random,
  ) {}

  private of(name: string): AcceptedCall[] {
    const stored = (): AcceptedCall[] => {
      const { variant = '[]' } = this.spec.get(name).contract.laws?.find(({ relation }) => relation === ACCEPTED) ?? {};
      return (storedCalls.safeParse(JSON.parse(variant)).data ?? []).map(acceptedCall);
    };
    const known = this.calls.get(name) ?? stored();
    this.calls.set(name, known);
    return known;
  }

  count(name: string): number {
    return this.of(name).length;
  }

  pick(name: string): readonly Arg[] | undefined {
    return this.random.pick(this.of(name))?.args;
  }

  /** The least and the greatest number that was accepted at a position, if a few calls show that. */
  range(name: string, position: number): readonly [number, number] | undefined {
    const seen = this.of(name).flatMap(({ args: { [position]: arg } }) => (arg?.kind === 'number' ? arg.value : []));
    return seen.length < FEW_EXAMPLES ? undefined : [Math.min(...seen), Math.max(...seen)];
  }

  /**
   * A form of text gets few places, or else the easiest would crowd out the rest. Of two others the longer goes, because
   * edits pile up where a function accepts anything.
   */
  add({ op, args }: Step): void {
    const [{ random }, known, added] = [this, this.of(op), acceptedCall(args)];
    const alike = added.form === '' ? [] : known.flatMap(({ form }, at) => (form === added.form ? at : []));
    const lengthAt = (at: number): number => known[at]?.form.length ?? 0;
    const [one, other] = [random.below(MOST_KEPT), random.below(MOST_KEPT)];
    const free = known.length < MOST_KEPT ? known.length : lengthAt(one) > lengthAt(other) ? one : other;
    known[(alike.length >= MOST_ALIKE ? random.pick(alike) : undefined) ?? free] = added;
  }

  asLaw(name: string): FoundLaw | undefined {
    const calls = this.of(name)
      .map(({ args }) => args.map((arg) => (refIn(arg) || arg.kind === 'space' ? NULL : arg)))
      .filter((args) => args.some(isBytes) && args.every((arg) => (lengthOf(arg) ?? 0) <= LONGEST_STORED));
    return calls.length > 0 ? { relation: ACCEPTED, functions: [name], variant: JSON.stringify(calls) } : undefined;
  }
}
