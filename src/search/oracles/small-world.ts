// Arguments for calls on one object, drawn so that they meet: the same few keys, positions inside what the object holds
// and next to earlier ones, and the handles that it gave out.
import type { Callable } from '../../program/api-spec.js';
import { type BytesRole, lengthPosition, type NumberRole } from '../../program/contract.js';
import { named } from '../../program/lexicon.js';
import { addTo, firstOfEach } from '../../program/lists.js';
import { type Arg, isBytes, lengthOf, number, refAt, refTo, type Step, text } from '../../program/sequence.js';
import { fitsRole } from '../../program/validate.js';
import { areAlike, type ValueSlot } from '../../relations/dataflow.js';
import { onlyAsks } from '../../relations/sight.js';
import type { ApiTraits } from '../../relations/traits.js';
import type { Generator } from '../generator.js';
import { isOpenInteger } from '../numbers.js';

interface MetValue {
  readonly slot: ValueSlot;
  readonly arg: Arg;
}

const ALPHABETS = ['a', 'ab', 'ab', 'aA', 'abc', 'a1', '019'] as const;
/** How far numbers go, how long texts are, and how many different texts a parameter gets. */
const SCALES = { range: [2, 3, 4, 4, 6, 8, 12, 24, 70], length: [1, 1, 2, 3, 3, 6, 12, 30], texts: [1, 2, 3, 3, 5, 9] };
/** A number past this is no position or amount to stay near. */
const LARGEST_SMALL = 300;

export class SmallWorld {
  private readonly met: MetValue[] = [];
  private readonly byName = new Map<string, Arg[]>();
  /** What the changes gave back. */
  private readonly given: MetValue[] = [];
  /** At most about how many items or bytes the object holds. */
  private held = 0;
  private readonly letters: readonly string[];
  private readonly range: number;
  private readonly length: number;
  private readonly texts: number;
  /** The share of values that are left to the usual maker, which knows samples, constants and extremes. */
  private readonly usual: number;
  /** Whether the numbers after a key differ, so that it shows if two entries are mixed up. */
  private readonly isVaried: boolean;

  constructor(
    private readonly traits: ApiTraits,
    private readonly generator: Generator,
  ) {
    const { random, hints } = generator;
    // The characters that the code looks for, such as a line break, give a text its structure.
    const marks = hints.tokens.filter((token) => /^[^a-z\d]$/i.test(token));
    const likely = [...marks, ...marks.filter((mark) => mark === '\n')];
    const odd = Array.from({ length: random.pick([0, 1, 1, 2, 3]) }, () => random.pick(likely) ?? '');
    this.letters = [random.pick(ALPHABETS), ...odd].join('').split('');
    this.range = random.pick(SCALES.range) ?? 0;
    this.length = random.pick(SCALES.length) ?? 0;
    this.texts = random.pick(SCALES.texts) ?? 0;
    this.isVaried = random.chance(0.2);
    this.usual = random.pick([0, 0.03, 0.1, 0.25]);
  }

  /** Takes in the values of a step of the history. */
  note({ id, op, args, repeat }: Step): void {
    const { traits } = this;
    const callable = traits.spec.get(op);
    const { inputs, outputs, subject } = traits.dataflow(callable);
    const isChange = !onlyAsks(traits, callable) || subject < 0;
    for (const slot of inputs) {
      const arg = args[slot.position];
      if (!arg || !(arg.kind === 'number' || arg.kind === 'constant' || isBytes(arg))) continue;
      this.met.push({ slot, arg });
      addTo(this.byName, slot.name, arg);
      // What an object is made with may be its size.
      const size = subject < 0 && arg.kind === 'number' ? Math.max(0, Math.floor(arg.value)) : (lengthOf(arg) ?? 0);
      if (isChange && size <= LARGEST_SMALL) this.held += size;
    }
    if (!isChange || subject < 0) return;
    this.held += repeat?.limit ?? Number(inputs.every(({ kind }) => kind !== 'bytes'));
    for (const slot of repeat ? [] : outputs)
      if (slot.kind === 'number' && args[slot.position]?.kind !== 'null')
        this.given.push({ slot, arg: refTo(refAt(id, slot.position)) });
  }

  /** A value that was used before: mostly under the same name, and often the latest. */
  private used(slot: ValueSlot): Arg | undefined {
    const { random } = this.generator;
    const namesakes = random.chance(0.75) ? this.byName.get(slot.name) : undefined;
    const all = namesakes ?? this.met.flatMap((each) => (areAlike(each.slot, slot) ? each.arg : []));
    return random.chance(0.3) ? all.at(-1) : random.pick(all);
  }

  private handlesFor(slot: ValueSlot): Arg[] {
    return named('ticket', slot.name) ? this.given.flatMap((each) => (areAlike(each.slot, slot) ? each.arg : [])) : [];
  }

  /** The values worth asking about for a key: the handles, or else the values that it had and the first few numbers. */
  keysFor(slot: ValueSlot): Arg[] {
    const handles = this.handlesFor(slot);
    if (handles.length > 0) return handles;
    const used = this.byName.get(slot.name) ?? this.met.flatMap((each) => (areAlike(each.slot, slot) ? each.arg : []));
    const small = slot.kind === 'number' ? [0, 1, 2].map(number) : [];
    return firstOfEach([...used.toReversed(), ...small], (arg) => JSON.stringify(arg));
  }

  private number(slot: ValueSlot, role: NumberRole, isFirst: boolean): Arg | undefined {
    const { random } = this.generator;
    if (!isOpenInteger(role, slot.type))
      return random.chance(0.5) ? random.pick(this.byName.get(slot.name) ?? []) : undefined;
    const handle = random.pick(this.handlesFor(slot));
    if (handle && random.chance(0.7)) return random.chance(0.6) ? handle : number(random.below(3));
    if (this.isVaried && role.style === 'any' && !isFirst) return number(random.between(1, 99));
    const [roll, used] = [random.fraction(), this.used(slot)];
    if (used && (used.kind === 'number' || this.byName.get(slot.name)?.includes(used)) && roll < 0.4) return used;
    if (used?.kind === 'number' && Math.abs(used.value) <= LARGEST_SMALL && roll < 0.55) {
      const near = used.value + random.pick([-1, -1, 1, 1, 2]);
      return number(slot.type.signed && role.style === 'any' ? near : Math.max(0, near));
    }
    const reach = role.style === 'index' ? (roll > 0.9 ? this.held : Math.min(this.held, this.range)) : this.range;
    // A call for no items does nothing.
    const least = Number(role.style !== 'index' && random.chance(role.style === 'size' ? 0.9 : 0.6));
    return number(random.between(least, Math.max(least, random.chance(0.5) ? reach : Math.min(reach, 2))));
  }

  private bytes(slot: ValueSlot, role: BytesRole): Arg | undefined {
    const { random, bytes } = this.generator;
    const isEnough = (this.byName.get(slot.name)?.length ?? 0) >= 2 * this.texts;
    const used = random.chance(isEnough ? 0.9 : this.texts > 2 ? 0.4 : 0.7) ? this.used(slot) : undefined;
    if (used && (used.kind !== 'text' || used.text.length < 3 || random.chance(0.8))) return used;
    const isFree = (role.style === 'text' || role.style === 'data') && !role.isClosed && !role.least;
    // Samples may show a grammar, which no run of letters keeps to.
    if (!isFree || (role.samples.length > 0 && random.chance(0.5))) return undefined;
    if (random.chance(0.08)) return bytes.fit(role, text(''));
    const whole = used?.kind === 'text' ? used.text : undefined;
    const start = random.below(whole?.length ?? 1);
    const made =
      whole?.slice(start, start + random.between(1, 3)) ??
      Array.from({ length: random.between(1, this.length) }, () => random.pick(this.letters)).join('');
    return bytes.fit(role, text(made));
  }

  /** By position. There are gaps for the arguments that it has no say in. The key is that of `like`, if it fits. */
  argsFor(callable: Callable, like?: Step): (Arg | undefined)[] {
    const { traits } = this;
    const { random } = this.generator;
    const args: (Arg | undefined)[] = [];
    const theirs = like ? traits.dataflow(traits.spec.get(like.op)).inputs : [];
    for (const [index, slot] of traits.dataflow(callable).inputs.entries()) {
      const isKey = index === 0 || (index === 1 && slot.name === theirs[1]?.name && named('key', slot.name));
      const key = isKey && areAlike(theirs[index], slot) ? like?.args[theirs[index]?.position ?? -1] : undefined;
      const role = random.chance(this.usual) ? undefined : callable.contract.roles[slot.position];
      const own =
        role?.kind === 'number'
          ? this.number(slot, role, index === 0)
          : role?.kind === 'bytes'
            ? this.bytes(slot, role)
            : undefined;
      const arg = key && slot.kind !== 'object' && this.handlesFor(slot).length === 0 ? key : own;
      if (arg && fitsRole(callable, slot.position, arg)) args[slot.position] = arg;
    }
    // Ample room would let each call take out all that there is.
    for (const [position, role] of onlyAsks(traits, callable) ? [] : callable.contract.roles.entries())
      if (
        role.kind === 'output' &&
        role.size === undefined &&
        lengthPosition(callable.contract, position) >= 0 &&
        random.chance(0.7)
      )
        args[position] = { kind: 'space', size: random.between(1, this.range) };
    return args;
  }
}
