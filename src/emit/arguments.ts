import { type CType, declare, isByte, isChar, type Param, pointee } from '../program/api.js';
import { characterLiteral, floatLiteral, integerLiteral, stringLiteral, stringLiterals } from '../program/c-text.js';
import type { Role } from '../program/contract.js';
import type { Model } from '../program/model.js';
import {
  type Arg,
  type Bytes,
  isBytes,
  keyOf,
  lengthOf,
  type Ref,
  refAt,
  type Script,
  type Step,
} from '../program/sequence.js';
import type { Body, Names } from './scope.js';

export interface Variable {
  readonly name: string;
  readonly type: CType;
  /** An array's size in elements. */
  readonly size?: number;
}

export interface Surroundings {
  readonly model: Model;
  readonly body: Body;
  readonly names: Names;
  readonly variables: Map<number, Variable>;
  /** Whether anything later needs this value by name. */
  isNeeded(ref: Ref): boolean;
  nameFor(ref: Ref, fallback: string): string;
  callback(param: Param, script: Script): string;
}

const LONGEST_INLINE = 50;
const LITERAL_WIDTH = 80;
const BYTE: CType = {
  kind: 'int',
  spelling: 'unsigned char',
  base: 'unsigned char',
  bytes: 1,
  signed: false,
  typedefs: [],
  isConst: false,
};

export function numberLiteral(value: number | bigint, type: CType): string {
  return type.kind === 'float'
    ? floatLiteral(Number(value), type.bytes)
    : integerLiteral(value, type.kind !== 'int' || type.signed);
}

/** A literal that is too long for its line goes on lines of its own. */
export function wrappedLiteral(text: string, longest = LITERAL_WIDTH): string {
  return stringLiteral(text).length <= longest
    ? stringLiteral(text)
    : stringLiterals(text, LITERAL_WIDTH)
        .map((part) => `\n    ${part}`)
        .join('');
}

/** Prints the arguments of one step, and declares the variables that they need. */
export class ArgumentPrinter {
  private readonly params: readonly Param[];
  private readonly roles: readonly Role[];

  constructor(
    private readonly around: Surroundings,
    private readonly step: Step,
  ) {
    const { params, contract } = around.model.get(step.op);
    this.params = params;
    this.roles = contract.roles;
  }

  /** Buffers come first, since a length may be written as the size of one that follows it. */
  print(): string[] {
    const printed = this.params.map(() => '');
    const order = [...this.params.entries()].sort(
      ([a], [b]) => Number(this.roles[a]?.kind === 'length') - Number(this.roles[b]?.kind === 'length'),
    );
    for (const [index, param] of order)
      printed[index] = this.argument(this.step.args[index] ?? { kind: 'null' }, param, index);
    return printed;
  }

  private define(index: number, type: CType, size?: number): string {
    const ref = refAt(this.step.id, index);
    const wish = (this.params[index]?.name ?? '').replace(/^next_/, '');
    const name = this.around.names.take(
      size === undefined
        ? this.around.nameFor(ref, wish)
        : wish.length > 1
          ? wish
          : isChar(type)
            ? 'text'
            : isByte(type)
              ? 'bytes'
              : 'values',
    );
    this.around.variables.set(keyOf(ref), { name, type, size });
    return name;
  }

  private argument(arg: Arg, param: Param, index: number): string {
    const { body, model } = this.around;
    const target = pointee(param.type) ?? param.type;
    const element = target.kind === 'void' ? { ...BYTE, isConst: target.isConst } : target;
    const array = (size: number, shownSize: string, initial: string): string => {
      const name = this.define(index, element, size);
      body.declare(
        declare(
          { spelling: arg.kind === 'text' || arg.kind === 'array' ? qualified(element) : element.spelling },
          `${name}[${shownSize}]`,
        ),
        initial,
      );
      return name;
    };
    if (isBytes(arg)) return this.bytes(arg, target, index, array);
    if (arg.kind === 'space') return array(arg.size, String(arg.size), '{0}');
    if (arg.kind === 'array') {
      const shown = arg.items.slice(0, Math.max(1, arg.items.findLastIndex((item) => model.valueOf(item) !== 0) + 1));
      const items = shown.map((item) => (item.kind === 'text' ? stringLiteral(item.text) : this.value(item, element)));
      return array(
        arg.items.length,
        shown.length < arg.items.length ? String(arg.items.length) : '',
        `{${items.join(', ')}}`,
      );
    }
    if (arg.kind === 'cell') {
      const initial = this.value(arg.initial, element, index);
      const name = this.define(index, element);
      if ('ref' in arg.initial) body.assign(element, name, initial);
      else body.declare(declare(element, name), initial);
      return `&${name}`;
    }
    if (arg.kind === 'callback') return this.around.callback(param, arg.script);
    const { operation } = model.get(this.step.op);
    const isMacro = operation.kind === 'call' && operation.source.form === 'macro';
    return arg.kind === 'null' && isMacro ? `(${param.type.spelling})NULL` : this.value(arg, param.type, index);
  }

  private bytes(
    arg: Bytes,
    target: CType,
    index: number,
    array: (size: number, shownSize: string, initial: string) => string,
  ): string {
    if (arg.kind === 'text') {
      const literal = stringLiteral(arg.text);
      const fitsInline =
        target.isConst && (isChar(target) || target.kind === 'void') && literal.length <= LONGEST_INLINE;
      return fitsInline && !this.around.isNeeded(refAt(this.step.id, index))
        ? literal
        : array(arg.text.length + 1, '', wrappedLiteral(arg.text));
    }
    const name = array(arg.size + 1, String(arg.size + 1), '{0}');
    const fill =
      arg.kind === 'repeat'
        ? `test_fill_repeating(${name}, ${arg.size}, ${stringLiteral(arg.text)});`
        : `test_fill_noise(${name}, ${arg.size}, ${arg.symbols});`;
    this.around.body.add(fill);
    return name;
  }

  private value(arg: Arg, type: CType, index = -1): string {
    if (arg.kind === 'constant') return arg.names.join(' | ');
    if (arg.kind === 'number') return this.number(arg.value, type, this.roles[index]);
    const variable = 'ref' in arg ? this.around.variables.get(keyOf(arg.ref)) : undefined;
    if (!variable) return 'NULL';
    if (arg.kind === 'rest')
      return converted(`(${arg.total} - ${variable.name})`, variable.type, type).replace(/^\((\d.*)\)$/, '$1');
    return passedAs(variable, type);
  }

  private number(value: number, type: CType, role: Role | undefined): string {
    if (role?.kind === 'number' && role.style === 'character' && value >= 0 && value < 127)
      return characterLiteral(value);
    const [of, buffer] =
      role?.kind === 'length'
        ? [this.step.args[role.of], this.around.variables.get(keyOf(refAt(this.step.id, role.of)))]
        : [];
    if (buffer && value === lengthOf(of) && value > 0 && of?.kind !== 'array')
      return `sizeof ${buffer.name}${of?.kind === 'space' ? '' : ' - 1'}`;
    return numberLiteral(value, type);
  }
}

function qualified({ spelling, isConst }: CType): string {
  return !isConst ? spelling : spelling.endsWith('*') ? `${spelling}const` : `const ${spelling}`;
}

function converted(text: string, from: CType, to: CType): string {
  const isSame =
    from.kind === 'int' && to.kind === 'int'
      ? from.base === to.base && from.bytes >= 4 && from.group === to.group
      : from.spelling === to.spelling;
  return isSame ? text : `(${to.spelling})${text}`;
}

/** A variable as the argument for a parameter of this type. */
export function passedAs(variable: Variable, type: CType): string {
  if (variable.type.kind === 'record') return type.kind === 'record' ? variable.name : `&${variable.name}`;
  if (type.kind !== 'pointer')
    return type.kind === 'record' ? `*${variable.name}` : converted(variable.name, variable.type, type);
  const held = variable.size === undefined ? pointee(variable.type) : variable.type;
  const isAlike =
    type.to.kind === 'void' ||
    (type.to.kind === 'int' ? held?.kind === 'int' && held.base === type.to.base : held?.kind === type.to.kind);
  return isAlike ? variable.name : `(${type.spelling})${variable.name}`;
}
