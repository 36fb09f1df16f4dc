// Makes every argument that is not an object.
import { type CType, isText, pointee, rangeOf } from '../program/api.js';
import type { BytesRole, NumberRole, Role } from '../program/contract.js';
import { asLength } from '../program/edit.js';
import { numbersIn } from '../program/expression.js';
import type { Callable, ApiSpec } from '../program/api-spec.js';
import type { Random } from '../program/random.js';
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
  textsIn,
} from '../program/sequence.js';
import type { ByteMaker } from './bytes.js';
import { freshNumber, nearbyNumber, PLAIN_NUMBER, tameNumber, withField } from './numbers.js';

const STRING: BytesRole = { kind: 'bytes', style: 'text', samples: [] };
const ROOM = [1, 4, 8, 16, 64, 64, 256, 256, 256, 1024, 1024] as const;
const NULL_CHANCE = 0.03;
/** The chance of the value that an experiment found to get calls further. */
export const USUAL_CHANCE = 0.95;
const FIELD_CHANCE = 0.35;
/**
 * If a call takes `from` numbers or more, one drawn freely is nearly always refused. So with `chance`, all are small
 * and positive.
 */
const TAME = { from: 4, chance: 0.25 };

/** Makes values for a step that will follow `steps`. */
export class ValueMaker {
  constructor(
    private readonly spec: ApiSpec,
    private readonly random: Random,
    private readonly bytes: ByteMaker,
    private readonly steps: readonly Step[],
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
    return this.steps.filter(isSame).map(({ id }) => ({ step: id }));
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
        const ref =
          role.least === undefined && !role.isClosed && random.chance(old ? 0.1 : 0.3)
            ? random.pick(this.earlierOutputs(role, type))
            : undefined;
        if (ref) return refTo(ref);
        return old && isBytes(old)
          ? this.bytes.mutate(role, old, textsIn(this.steps))
          : this.bytes.fresh(role, textsIn(this.steps));
      }
      case 'output':
        return {
          kind: 'space',
          size:
            role.size ??
            (random.chance(0.15) ? this.bytes.size() : random.chance(0.1) ? random.between(1, 40) : random.pick(ROOM)),
        };
      case 'array': {
        const item = (): Arg =>
          element.kind === 'pointer' ? this.shortText() : freshNumber(random, PLAIN_NUMBER, element);
        const count = role.size ?? random.between(1, 4);
        // The rest of a long array is zero, which a test need not write out.
        return { kind: 'array', items: Array.from({ length: count }, (_, at) => (at < 16 ? item() : number(0))) };
      }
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

  private shortText(): Arg {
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
