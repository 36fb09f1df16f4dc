// Shrinks a sequence while a predicate still holds. Running it is left to the caller.
import type { ApiSpec } from './api-spec.js';
import { isReadable } from './c-text.js';
import { lengthPosition } from './contract.js';
import { replaceArg } from './edit.js';
import { exactly, integerOf, isInteger } from './integers.js';
import {
  type Arg,
  keyOf,
  lengthOf,
  mapRefs,
  number,
  refIn,
  type Step,
  text,
  textsIn,
  weightOf,
  without,
  withoutUnused,
} from './sequence.js';
import { firstMisuse } from './validate.js';
import { words } from './words.js';

/** Runs the steps. If they still show what matters, gives those that were not skipped. */
export type Keeps = (steps: readonly Step[]) => Promise<readonly Step[] | undefined>;

/** Text this short costs a reader nothing, and emptier text would assert less. */
const SHORT = 8;
/** Text is cut by statements and lines, then by words and signs, then by bytes. */
const UNITS = [/[^;\n]+[;\n]*|[;\n]+/g, /\w+ *|[^]/g, /[^]/g];
/** Up to this many, steps are dropped one at a time. */
const MANY_STEPS = 16;
/** Integers nearer to each other than this belong together. */
const CLOSE = 1000n;
const ROUND_SIZES = [16, 64, 256, 1024, 4096, 16_384];

function simplerArgs(spec: ApiSpec, step: Step, index: number): Arg[] {
  const arg = step.args[index];
  const { contract, sizes } = spec.get(step.op);
  const role = contract.roles[index];
  const word = role?.kind === 'bytes' && role.style !== 'mode' ? [text('hello')] : [];
  // To put such a buffer in its own place fits it to the arguments that its size depends on, which may have shrunk.
  if (sizes.has(index) && role?.kind !== 'bytes' && lengthPosition(contract, index) < 0) return arg ? [arg] : [];
  const smaller = ROUND_SIZES.filter((size) => size < (lengthOf(arg) ?? 0));
  const told = spec.valueOf(step.args[lengthPosition(contract, index)]);
  switch (arg?.kind) {
    case 'text':
      return [
        ...(/^\w{1,8}$/.test(arg.text) ? [] : word),
        ...(told !== undefined && told < arg.text.length ? [text(arg.text.slice(0, told))] : []),
      ];
    case 'repeat':
      return [
        ...word,
        ...smaller.map((size) => ({ ...arg, size })),
        ...(arg.text === 'ab' ? [] : [{ ...arg, text: 'ab' }]),
      ];
    case 'noise':
      return [...word, ...smaller.map((size) => ({ ...arg, size }))];
    case 'space':
      return smaller.slice(1).map((size) => ({ ...arg, size }));
    case 'array':
      return arg.items.length > 2 && role?.kind !== 'object' ? [{ ...arg, items: arg.items.slice(0, 2) }] : [];
    case 'null':
      return word;
    case 'number':
      return role?.kind === 'number' &&
        (Math.abs(arg.value) > 16 || !Number.isInteger(arg.value)) &&
        role.style !== 'character'
        ? [1, 10].map(number)
        : [];
    case 'ref':
      // Any other descriptor may be one that the process has open.
      return role?.kind !== 'number' ? word : role.style === 'descriptor' ? [] : [number(1)];
    default:
      return [];
  }
}

class Shrinker {
  constructor(
    private readonly spec: ApiSpec,
    public steps: readonly Step[],
    private readonly keeps: Keeps,
    private budget: number,
    /** Whether even short text is cut, and sizes and counts are halved. */
    private readonly isThorough = false,
  ) {}

  private async attempt(steps: readonly Step[]): Promise<boolean> {
    if (steps.length === 0 || firstMisuse(this.spec, steps) || this.budget-- <= 0) return false;
    const kept = await this.keeps(steps);
    this.steps = kept ?? this.steps;
    return kept !== undefined;
  }

  private step(id: number): Step | undefined {
    return this.steps.find((step) => step.id === id);
  }

  private replace(changed: Step): Promise<boolean> {
    return this.attempt(this.steps.map((step) => (step.id === changed.id ? changed : step)));
  }

  /** Drops ever shorter runs of steps, as delta debugging does. What makes an object that is still used stays. */
  async dropRuns(): Promise<void> {
    for (let size = this.steps.length >> 1; size > 1 && this.steps.length > MANY_STEPS; size >>= 1)
      for (let end = this.steps.length; end > 0; end -= size) {
        const shorter = withoutUnused(this.steps, end - size, end);
        if (shorter.length < this.steps.length) await this.attempt(shorter);
      }
  }

  /**
   * Simplifies a value in all its places at once, since a fault that needs two values to meet goes if one alone changes.
   * Large integers that lie close together move down together.
   */
  async simplifyTogether(): Promise<void> {
    const changeAll = (change: (arg: Arg) => Arg | undefined): Promise<boolean> =>
      this.attempt(
        this.steps.map((step) =>
          step.args.reduce((changed, arg, index) => {
            const { kind } = this.spec.get(step.op).contract.roles[index] ?? {};
            const other = kind === 'number' || kind === 'bytes' ? change(arg) : undefined;
            return other ? replaceArg(this.spec, changed, index, other, this.steps) : changed;
          }, step),
        ),
      );
    const wholeOf = (arg: Arg): bigint[] => (arg.kind === 'number' && isInteger(arg) ? [integerOf(arg)] : []);
    const isNear = (a: bigint, b: bigint): boolean => (a - b) ** 2n < CLOSE ** 2n;
    const wholes = this.steps.flatMap(({ args }) => args.flatMap(wholeOf)).sort((a, b) => Number(a - b));
    const lowest = wholes.filter(
      (each, at) => !isNear(each, 0n) && isNear(each, wholes[at + 1] ?? 0n) && !isNear(each, wholes[at - 1] ?? 0n),
    );
    for (const least of lowest)
      await changeAll(
        (arg) => wholeOf(arg).flatMap((each) => (isNear(each, least) ? [exactly(each - least + 1n)] : []))[0],
      );
    const texts = textsIn(this.steps);
    const recurring = new Set(texts.filter((each, at) => texts.indexOf(each) < at && !/^\w{1,8}$/.test(each)));
    for (const [turn, old] of [...recurring].entries())
      await changeAll((arg) => (arg.kind === 'text' && arg.text === old ? text(`key${turn + 1}`) : undefined));
  }

  async dropSteps(): Promise<void> {
    for (const { id } of this.steps.toReversed()) {
      const step = this.step(id);
      if (!step || (await this.attempt(without(this.steps, (each) => each.id === id)))) continue;
      if (step.repeat) await this.replace({ id, op: step.op, args: step.args });
      await this.bypass(step);
    }
  }

  /** Makes each loop as plain and as short as it can be. */
  async shortenLoops(): Promise<void> {
    for (const { id, repeat: { counts, ...plain } = { limit: 0 } } of this.steps) {
      const change = async (repeat: Step['repeat']): Promise<boolean> => {
        const step = this.step(id);
        return step !== undefined && this.replace({ ...step, repeat });
      };
      const kept = counts === undefined || (await change(plain)) ? plain : { ...plain, counts };
      for (let [fails, works] = [1, kept.limit]; works - fails > 1; ) {
        const limit = (fails + works) >> 1;
        if (await change({ ...kept, limit })) works = limit;
        else fails = limit;
      }
      // It may be the last number alone that matters.
      const { repeat, ...call } = this.step(id) ?? { id, op: '', args: [] };
      if (repeat?.counts !== undefined && call.args[repeat.counts]?.kind === 'number')
        await this.replace(replaceArg(this.spec, call, repeat.counts, number(repeat.limit - 1)));
    }
  }

  /** Lets the users of a step's result take an earlier value instead. */
  private async bypass({ id }: Step): Promise<void> {
    const place = this.steps.findIndex((step) => step.id === id);
    const later = this.steps.slice(place + 1);
    const isResult = (arg: Arg): boolean => keyOf(refIn(arg) ?? { step: -1 }) === keyOf({ step: id });
    if (place < 0 || !later.some(({ args }) => args.some(isResult))) return;
    const spelling = ({ op }: Step): string => this.spec.get(op).operation.result.spelling;
    const earlier = this.steps.slice(0, place);
    for (const source of earlier.filter((step) => spelling(step) === spelling(this.steps[place] ?? step)).slice(-2)) {
      const rewired = later.map((step) =>
        mapRefs(step, (ref) => (ref.step === id && ref.arg === undefined ? { step: source.id } : ref)),
      );
      const shorter = [...earlier, ...rewired];
      if (
        weightOf({ steps: shorter, cleanup: [] }) < weightOf({ steps: this.steps, cleanup: [] }) &&
        (await this.attempt(shorter))
      )
        return;
    }
  }

  /** An object that is passed as `array` reads best if it came from the function that makes arrays. */
  async preferNamedMakers(): Promise<void> {
    for (const { op, args } of this.steps) {
      for (const [index, { name }] of this.spec.get(op).params.entries()) {
        const source = this.step(refIn(args[index])?.step ?? -1);
        const made = source && this.spec.get(source.op).operation.result.spelling;
        const maker = this.spec.callables.find(
          (each) =>
            each.params.length === 0 && each.operation.result.spelling === made && words(each.name).includes(name),
        );
        if (source && maker && !words(source.op).includes(name))
          await this.replace({ id: source.id, op: maker.name, args: [] });
      }
    }
  }

  async simplifyArgs(): Promise<void> {
    for (const original of this.steps) {
      for (const index of original.args.keys()) {
        const step = this.step(original.id);
        if (!step) break;
        for (const arg of simplerArgs(this.spec, step, index))
          if (await this.replace(replaceArg(this.spec, step, index, arg, this.steps))) break;
        await this.shorten(step.id, index);
        await this.thin(step.id, index);
        if (this.isThorough) await this.bisect(step.id, index);
      }
    }
  }

  /** Cuts ever smaller pieces out of an array, and makes the items of a short one plain. */
  private async thin(id: number, index: number): Promise<void> {
    const role = this.spec.find(this.step(id)?.op ?? '')?.contract.roles[index];
    const items = (): readonly Arg[] => {
      const arg = this.step(id)?.args[index];
      return arg?.kind === 'array' && role?.kind === 'array' && role.size === undefined ? arg.items : [];
    };
    const become = async (changed: readonly Arg[]): Promise<boolean> => {
      const step = this.step(id);
      return (
        step !== undefined &&
        this.replace(replaceArg(this.spec, step, index, { kind: 'array', items: changed }, this.steps))
      );
    };
    const fewest = this.isThorough ? 1 : 4;
    for (let size = items().length >> 1; size >= Math.max(1, items().length >> 5); size >>= 1)
      for (let end = items().length; end > 0 && items().length > fewest; end -= size)
        await become(items().toSpliced(Math.max(0, end - size), Math.min(end, size)));
    for (const [at, item] of items().length <= SHORT ? items().entries() : [])
      if (item.kind === 'number' && Math.abs(item.value) > Number(CLOSE))
        await become(items().with(at, number(at + 1)));
  }

  /** Finds by bisection a small size for generated bytes, or a number near zero, for which `keeps` still holds. */
  private async bisect(id: number, index: number): Promise<void> {
    const arg = this.step(id)?.args[index];
    const role = this.spec.find(this.step(id)?.op ?? '')?.contract.roles[index];
    const isRecipe = arg?.kind === 'repeat' || arg?.kind === 'noise';
    const isWhole = arg?.kind === 'number' && role?.kind === 'number' && isInteger(arg);
    const start = isRecipe ? BigInt(arg.size) : isWhole ? integerOf(arg) : 0n;
    if (start * start <= 256n) return;
    for (let [fails, works] = [0n, start]; (works - fails) ** 2n > 1n; ) {
      const [step, middle] = [this.step(id), (fails + works) / 2n];
      const smaller = isRecipe ? { ...arg, size: Number(middle) } : exactly(middle);
      if (step && (await this.replace(replaceArg(this.spec, step, index, smaller, this.steps)))) works = middle;
      else fails = middle;
    }
  }

  /** Cuts ever smaller pieces out of a literal, then makes what is left printable. */
  private async shorten(id: number, index: number): Promise<void> {
    const current = (): string => {
      const arg = this.step(id)?.args[index];
      return arg?.kind === 'text' ? arg.text : '';
    };
    const become = async (value: string): Promise<boolean> => {
      const step = this.step(id);
      return step !== undefined && this.replace(replaceArg(this.spec, step, index, text(value)));
    };
    const isLong = (): boolean => current().length > (this.isThorough ? 1 : SHORT) || /[^\x20-\x7e]/.test(current());
    for (const unit of isReadable(current()) ? UNITS : UNITS.slice(-1)) {
      const parts = (): string[] => current().match(unit) ?? [];
      // Cutting into the words of a long text would make it shorter and harder to read.
      if (
        unit === UNITS.at(-1) &&
        isReadable(current()) &&
        current().length > 4 * SHORT &&
        current().includes(' ') &&
        !this.isThorough
      )
        break;
      for (let size = parts().length >> 1; size >= Math.max(1, parts().length >> 5); size >>= 1) {
        for (let end = parts().length; end > 0 && isLong(); end -= size)
          await become(
            parts()
              .toSpliced(Math.max(0, end - size), Math.min(end, size))
              .join(''),
          );
      }
    }
    if (!isReadable(current()) && current().length > SHORT) return;
    for (const { index: at } of [...current().matchAll(/[^\x20-\x7e\n]/g)].slice(0, 8))
      await become(`${current().slice(0, at)}x${current().slice(at + 1)}`);
  }
}

/** Removes steps and simplifies arguments while `keeps` agrees, in at most `budget` runs. Every candidate is valid. */
export async function shrink(
  spec: ApiSpec,
  steps: readonly Step[],
  keeps: Keeps,
  budget = 250,
  isThorough = false,
): Promise<readonly Step[]> {
  const first = new Shrinker(spec, steps, keeps, budget);
  await first.dropRuns();
  const shrinker = new Shrinker(spec, first.steps, keeps, budget, isThorough);
  await shrinker.dropSteps();
  if (isThorough) await shrinker.shortenLoops();
  if (isThorough) await shrinker.simplifyTogether();
  await shrinker.preferNamedMakers();
  await shrinker.simplifyArgs();
  const last = new Shrinker(spec, shrinker.steps, keeps, budget);
  await last.dropSteps();
  // A limit that has shrunk is met after fewer rounds.
  if (isThorough) await last.shortenLoops();
  return last.steps;
}
