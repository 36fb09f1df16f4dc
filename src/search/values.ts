// Makes every argument that is not an object.
import { type CType, isText, pointee, rangeOf } from '../program/api.js';
import type { BytesRole, NumberRole, Role } from '../program/contract.js';
import { asLength } from '../program/edit.js';
import { numbersIn } from '../program/expression.js';
import type { Callable, ApiSpec } from '../program/api-spec.js';
import { integerOf } from '../program/integers.js';
import { sumOf } from '../program/lists.js';
import type { Random } from '../program/random.js';
import { rowLayout } from '../program/rows.js';
import {
  type Arg,
  isBytes,
  lengthOf,
  NULL,
  number,
  type Ref,
  refAt,
  refTo,
  type Step,
  text,
  textsIn,
} from '../program/sequence.js';
import { changedItems, drawnItems, manyItems, spreadIntegers } from './arrays.js';
import { clamped } from './boundaries.js';
import type { ByteMaker } from './bytes.js';
import { freshNumber, isOpenInteger, nearbyNumber, PLAIN_NUMBER, tameNumber, withField } from './numbers.js';
import type { Palette } from './palette.js';

const STRING: BytesRole = { kind: 'bytes', style: 'text', samples: [] };
const ROOM = [1, 4, 8, 16, 64, 64, 256, 256, 256, 1024, 1024] as const;
/** The most strings in one array. Each is a buffer of its own in the harness. */
const MOST_TEXTS = 24;
const NULL_CHANCE = 0.03;
/** The chance of the value that an experiment found to get calls further. */
export const USUAL_CHANCE = 0.95;
const FIELD_CHANCE = 0.35;
/**
 * If a call takes `from` numbers or more, one drawn freely is nearly always refused. So with `chance`, all are small
 * and positive.
 */
const TAME = { from: 4, chance: 0.25 };

const examples = new WeakMap<Callable['operation'], string[]>();

/** What a function's docs put in quotes, or write with digits and signs, as in 12:30 or 1..5. */
function examplesIn({ operation }: Callable): string[] {
  const doc = operation.kind === 'call' ? (operation.source.doc?.text ?? '') : '';
  const known =
    examples.get(operation) ??
    [...doc.matchAll(/"([ !#-~]+)"|`([ -_a-~]+)`|(?<![\w"`])([-+]?\d[\w.:,/+-]*[.:,/+-][\w.:,/+-]*\w)/g)].map(
      ([, quoted, code, bare]) => quoted ?? code ?? bare ?? '',
    );
  examples.set(operation, known);
  return known;
}

/** Makes values for a step that will follow `steps`. */
export class ValueMaker {
  constructor(
    private readonly spec: ApiSpec,
    private readonly random: Random,
    private readonly bytes: ByteMaker,
    private readonly steps: readonly Step[],
    private readonly palette?: Palette,
  ) {}

  /** Strings that calls returned and, for data, buffers that they wrote. */
  private earlierOutputs({ style }: BytesRole, type: CType): Ref[] {
    const isReadOnly = pointee(type)?.isConst;
    return this.steps.flatMap(({ id, op, args }) => {
      const { operation, contract } = this.spec.get(op);
      const written =
        style === 'data' ? args.flatMap((arg, index) => (arg.kind === 'space' ? [refAt(id, index)] : [])) : [];
      return isReadOnly && isText(operation.result) && !contract.unterminated && style === 'text'
        ? [{ step: id }]
        : written;
    });
  }

  /**
   * Earlier results to pass here. A plain `int` goes only to the function that gave it, or to a position. A typedef
   * shows that two functions mean the same thing.
   */
  private earlierNumbers({ name }: Callable, { style }: NumberRole, type: CType): Ref[] {
    const isSame = ({ op }: Step): boolean => {
      const { operation, contract } = this.spec.get(op);
      const isRelated = op === name || style === 'index' || type.typedefs.length > 0;
      return (
        isRelated &&
        operation.result.spelling === type.spelling &&
        contract.resultNames.length === 0 &&
        contract.succeeds === undefined
      );
    };
    return this.steps.filter((step) => !step.repeat && isSame(step)).map(({ id }) => ({ step: id }));
  }

  /** Now and then, small positive values for all the numbers of a call that takes many. */
  tame({ params, contract: { roles } }: Callable): (Arg | undefined)[] {
    const isMany = roles.filter(({ kind }) => kind === 'number').length >= TAME.from;
    if (!isMany || !this.random.chance(TAME.chance)) return [];
    return params.map(({ type }, index) => {
      const role = roles[index];
      return role?.kind === 'number' ? tameNumber(this.random, role, type) : undefined;
    });
  }

  /** A fresh value, or one near `old`. Lengths are made by `length`. */
  make(callable: Callable, index: number, old?: Arg): Arg {
    const { random } = this;
    const role: Role | undefined = callable.contract.roles[index];
    const type = callable.params[index]?.type;
    if (callable.contract.usuallyNull?.includes(index) && random.chance(USUAL_CHANCE)) return NULL;
    if (!role || !type || (callable.contract.nullable.includes(index) && random.chance(old ? 0.1 : NULL_CHANCE)))
      return NULL;
    const element = pointee(type) ?? type;
    switch (role.kind) {
      case 'number': {
        const shared = this.sharedNumber(callable, index, role, type);
        if (shared) return shared;
        const ref =
          (role.style === 'any' || role.style === 'index') &&
          !(type.kind === 'int' && type.group) &&
          role.constants.length === 0 &&
          random.chance(0.08)
            ? random.pick(this.earlierNumbers(callable, role, type))
            : undefined;
        if (ref) return refTo(ref);
        const joined =
          role.fields && random.chance(FIELD_CHANCE) && withField(random, role, old, this.spec.valueOf(old));
        if (joined) return joined;
        const interesting = this.bytes.interestingNumber(role, type, () =>
          this.steps.flatMap(({ args }) => args.filter((arg) => arg.kind === 'number')),
        );
        if (interesting) return interesting;
        const { requires, safeRanges = [] } = callable.contract;
        const bounds = [...requires, ...safeRanges].flatMap(numbersIn).filter((value) => Math.abs(value) < 2 ** 16);
        return nearbyNumber(
          random,
          bounds.length > 0 ? { ...role, samples: [...role.samples, ...bounds] } : role,
          type,
          this.spec.valueOf(old),
        );
      }
      case 'bytes': {
        const isFree = (role.style === 'text' || role.style === 'data') && !role.isClosed && !role.least;
        const shared = isFree
          ? this.palette?.text(callable.params[index]?.name ?? '', role.samples.length > 0)
          : undefined;
        if (shared !== undefined) return this.bytes.fit(role, text(shared));
        const ref =
          role.least === undefined && !role.isClosed && random.chance(old ? 0.1 : 0.3)
            ? random.pick(this.earlierOutputs(role, type))
            : undefined;
        if (ref) return refTo(ref);
        const example =
          isFree && !old && this.bytes.isBold && random.chance(0.15) ? random.pick(examplesIn(callable)) : undefined;
        if (example !== undefined && random.chance(0.3)) return this.bytes.fit(role, text(example));
        const parent = example === undefined ? old : text(example);
        return parent && isBytes(parent)
          ? this.bytes.mutate(role, parent, textsIn(this.steps))
          : this.bytes.fresh(role, textsIn(this.steps));
      }
      case 'output':
        return {
          kind: 'space',
          size:
            role.size ??
            (random.chance(0.15) ? this.bytes.size() : random.chance(0.1) ? random.between(1, 40) : random.pick(ROOM)),
        };
      case 'array':
        return { kind: 'array', items: this.items(element, role.size, old?.kind === 'array' ? old.items : []) };
      case 'cell':
        return { kind: 'cell', initial: element.kind === 'pointer' ? NULL : number(0) };
      case 'callback':
        return {
          kind: 'callback',
          script:
            (random.chance(role.keepsToFirst ? USUAL_CHANCE : 0.6) ? role.scripts[0] : random.pick(role.scripts)) ??
            'zero',
        };
      case 'unit':
        return number(random.pick([1, 1, 1, 2, 4, 0]));
      default:
        return NULL;
    }
  }

  /** About how many items or bytes the steps have put into their objects. */
  private readonly held = (): number =>
    sumOf(this.steps, ({ args, repeat }) => {
      const longest = Math.max(0, ...args.map((arg) => (arg.kind === 'space' ? 0 : (lengthOf(arg) ?? 0))));
      return (repeat?.limit ?? 1) * Math.max(1, longest);
    });

  private sharedNumber({ params }: Callable, index: number, role: NumberRole, type: CType): Arg | undefined {
    if (!this.palette || role.constants.length > 2 || !isOpenInteger(role, type)) return undefined;
    const follows = params[index - 1]?.type.spelling === type.spelling;
    return this.palette.number(params[index]?.name ?? '', role, type, this.held, follows);
  }

  private items(element: CType, size: number | undefined, old: readonly Arg[]): Arg[] {
    const { random, bytes } = this;
    const item = (): Arg => (element.kind === 'pointer' ? this.shortText() : this.item(element));
    if (old.length > 0 && random.chance(0.6)) return changedItems(random, old, item, size !== undefined);
    if (size === undefined && bytes.isBold && random.chance(0.6)) {
      const count = manyItems(random, bytes.hints.numbers, element.kind === 'pointer' ? MOST_TEXTS : undefined);
      return element.kind === 'int' && !element.group && random.chance(0.5)
        ? spreadIntegers(random, count, element, bytes.hints.numbers)
        : drawnItems(random, count, item);
    }
    // The rest of a long array is zero, which a test need not write out.
    return Array.from({ length: size ?? random.between(1, 4) }, (_, at) => (at < 16 ? item() : number(0)));
  }

  /** A number, or a row that is mostly like a struct which the steps have filled, and so as valid as that. */
  private item(type: CType, name = '', follows = false): Arg {
    const { random } = this;
    const layout = rowLayout(this.spec.api, type);
    if (!layout)
      return (
        (isOpenInteger(PLAIN_NUMBER, type)
          ? this.palette?.number(name, PLAIN_NUMBER, type, this.held, follows)
          : undefined) ??
        this.bytes.interestingNumber(PLAIN_NUMBER, type, () => []) ??
        freshNumber(random, PLAIN_NUMBER, type)
      );
    const filled = this.steps.filter(({ op }) => {
      const { operation } = this.spec.get(op);
      return operation.kind === 'write' && type.kind === 'record' && operation.record.name === type.name;
    });
    const like = random.chance(0.8) ? random.pick(filled)?.args.slice(1) : undefined;
    const items = layout.fields.map((field, at) => {
      const shown = like?.[at];
      if (shown?.kind !== 'number' && shown?.kind !== 'constant') return this.item(field.type, field.name, at > 0);
      return shown.kind === 'number' && field.type.kind === 'int' && random.chance(at / layout.fields.length)
        ? clamped(field.type, integerOf(shown) + BigInt(random.between(-3, 6)))
        : shown;
    });
    return { kind: 'array', items };
  }

  private shortText(): Arg {
    const shared = this.palette?.text('', false);
    if (shared !== undefined) return this.bytes.fit(STRING, text(shared));
    const made = this.bytes.fresh(STRING, textsIn(this.steps));
    return { kind: 'text', text: made.kind === 'text' ? made.text.slice(0, 16) : '' };
  }

  /** The length for the buffer among `args`: mostly all of it, or all that the call which filled it reported. */
  length(callable: Callable, index: number, args: readonly (Arg | undefined)[], filled: (ref: Ref) => Arg): Arg {
    const role = callable.contract.roles[index];
    const type = callable.params[index]?.type;
    if (role?.kind !== 'length' || !type) return NULL;
    const buffer = args[role.of];
    const counter = pointee(type) ?? type;
    const unit = role.unit === undefined ? 1 : this.spec.valueOf(args[role.unit]) || 1;
    const whole = Math.min(
      Math.floor((lengthOf(buffer) ?? 0) / unit),
      counter.kind === 'int' ? rangeOf(counter)[1] : 0,
    );
    const value =
      buffer?.kind === 'ref'
        ? filled(buffer.ref)
        : number(this.random.chance(0.94) ? whole : this.random.pick([0, this.random.below(whole + 1)]));
    return asLength(type.kind === 'pointer', value);
  }
}
