// Prints the arguments of a call, with the buffers and variables that they need.
import { type CType, declare, isByte, isChar, type Param, pointee } from '../program/api.js';
import { characterLiteral, floatLiteral, integerLiteral, stringLiteral, stringLiterals } from '../program/c-text.js';
import type { Role } from '../program/contract.js';
import type { ApiSpec } from '../program/api-spec.js';
import {
  type Arg,
  type Bytes,
  isBytes,
  keyOf,
  lengthOf,
  number,
  type Ref,
  refAt,
  refIn,
  type Script,
  type Step,
} from '../program/sequence.js';
import { integerOf } from '../program/integers.js';
import type { Numeral } from '../program/numeral.js';
import { cast, type Language, nullOf } from '../program/language.js';
import { inGroups } from '../program/lists.js';
import { rowLayout } from '../program/rows.js';
import { objectAt } from '../program/spell.js';
import type { FunctionBody, Names } from './scope.js';

export interface Variable {
  /** How it is written as the C value that it stands for: `&list` for a C++ object. */
  readonly name: string;
  readonly type: CType;
  /** An array's size in elements. */
  readonly size?: number;
}

/** What the printers of arguments and claims know of the function that they print into. */
export interface BodyContext {
  readonly spec: ApiSpec;
  readonly body: FunctionBody;
  readonly names: Names;
  readonly variables: Map<number, Variable>;
  /** Whether anything later needs this value by name. */
  isNeeded(ref: Ref): boolean;
  nameFor(ref: Ref, fallback: string): string;
  callback(param: Param, script?: Script, language?: Language): string;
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

/** A list that is too long for its line goes on lines of its own. */
function initialiser(items: readonly string[]): string {
  if (items.join(', ').length <= LITERAL_WIDTH) return `{${items.join(', ')}}`;
  const perLine = Math.ceil(LITERAL_WIDTH / (2 + Math.max(...items.map(({ length }) => length))));
  return `{${inGroups(items, perLine)
    .map((line) => `\n    ${line.join(', ')}`)
    .join()}}`;
}

/** Prints the arguments of one step, and declares the variables that they need. */
export class ArgumentPrinter {
  private readonly params: readonly Param[];
  private readonly roles: readonly Role[];
  private readonly language: Language;

  constructor(
    private readonly context: BodyContext,
    private readonly step: Step,
  ) {
    const { params, contract } = context.spec.get(step.op);
    this.params = params;
    this.roles = contract.roles;
    this.language = context.spec.api.language;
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
    const wish = this.params[index]?.name ?? '';
    const name = this.context.names.take(
      size === undefined
        ? this.context.nameFor(ref, wish)
        : wish.length > 1
          ? wish
          : isChar(type)
            ? 'text'
            : isByte(type)
              ? 'bytes'
              : 'values',
    );
    this.context.variables.set(keyOf(ref), { name, type, size });
    return name;
  }

  private argument(arg: Arg, param: Param, index: number): string {
    const { body, spec } = this.context;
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
    if (isBytes(arg)) {
      const name = this.bytes(arg, target, index, array);
      return param.isExact && !param.type.cpp && target.kind === 'void'
        ? `static_cast<${param.type.spelling}>(${name})`
        : name;
    }
    if (arg.kind === 'space') return array(arg.size, String(arg.size), '{0}');
    if (arg.kind === 'array' && refIn(arg)) {
      const [name, item] = [this.define(index, element, arg.items.length), this.value(arg.items[0] ?? arg, element)];
      body.declare(declare(element, `${name}[${arg.items.length}]`));
      body.add(`${arg.items.map((_, at) => `${name}[${at}] = `).join('')}${item};`);
      return name;
    }
    if (arg.kind === 'array') {
      const shown = arg.items.slice(0, Math.max(1, arg.items.findLastIndex((item) => spec.valueOf(item) !== 0) + 1));
      const items = shown.map((item) => (item.kind === 'text' ? stringLiteral(item.text) : this.value(item, element)));
      return array(
        arg.items.length,
        shown.length < arg.items.length ? String(arg.items.length) : '',
        initialiser(items),
      );
    }
    if (arg.kind === 'cell') {
      // A handle that the call destroys is of no further use, so its own variable can be passed.
      const own =
        this.roles[index]?.kind === 'object'
          ? this.context.variables.get(keyOf(refIn(arg) ?? { step: -1 }))
          : undefined;
      if (
        own &&
        /^\w+$/.test(own.name) &&
        pointee(own.type)?.isConst === pointee(element)?.isConst &&
        !this.context.isNeeded(refAt(this.step.id, index))
      ) {
        this.context.variables.set(keyOf(refAt(this.step.id, index)), own);
        return `&${own.name}`;
      }
      const initial = this.value(arg.initial, element, index);
      const name = this.define(index, element);
      if ('ref' in arg.initial || body.isInLoop) body.assign(element, name, initial);
      else body.declare(declare(element, name), initial);
      return `&${name}`;
    }
    if (arg.kind === 'callback') return this.context.callback(param, arg.script, this.language);
    const { operation } = spec.get(this.step.op);
    const isMacro = operation.kind === 'call' && operation.source.form === 'macro';
    const isVariable = operation.kind === 'call' && operation.source.selector !== undefined;
    if (arg.kind === 'null' && (isMacro || param.isExact || (isVariable && operation.source.variadic)))
      return cast(this.language, param.type.spelling, nullOf(this.language));
    return this.value(arg, param.type, index, param.isExact);
  }

  private bytes(
    arg: Bytes,
    target: CType,
    index: number,
    array: (size: number, shownSize: string, initial: string) => string,
  ): string {
    if (arg.kind === 'text') {
      const role = this.roles[index];
      const named =
        role?.kind === 'bytes' &&
        role.samples.includes(arg.text) &&
        arg.text.length > 2 &&
        this.context.spec.api.strings.find(({ value }) => value === arg.text);
      const literal = named ? named.name : stringLiteral(arg.text);
      const fitsInline =
        target.isConst &&
        (isChar(target) || target.kind === 'void') &&
        (literal.length <= LONGEST_INLINE || (role?.kind === 'bytes' && role.conversions !== undefined));
      const isWrittenTwice = this.context.spec.get(this.step.op).operation.pattern?.includes(`$${index} + `);
      return fitsInline && !isWrittenTwice && !this.context.isNeeded(refAt(this.step.id, index))
        ? literal
        : array(arg.text.length + 1, '', wrappedLiteral(arg.text));
    }
    const name = array(arg.size + 1, String(arg.size + 1), '{0}');
    const fill =
      arg.kind === 'repeat'
        ? `test_fill_repeating(${name}, ${arg.size}, ${stringLiteral(arg.text)});`
        : `test_fill_noise(${name}, ${arg.size}, ${arg.symbols});`;
    this.context.body.add(fill);
    return name;
  }

  private value(arg: Arg, type: CType, index = -1, isExact = false): string {
    const { language } = this;
    const fields = 'ref' in arg ? undefined : rowLayout(this.context.spec.api, type)?.fields;
    if (fields) {
      const given = arg.kind === 'array' ? arg.items : [];
      return `{${fields.map((field, at) => this.value(given[at] ?? number(0), field.type)).join(', ')}}`;
    }
    if (arg.kind === 'constant')
      return isExact && type.kind === 'int' && !type.group
        ? cast(language, type.spelling, `(${arg.names.join(' | ')})`)
        : arg.names.join(' | ');
    if (arg.kind === 'number') {
      const text = this.number(arg, type, this.roles[index]);
      return language === 'c++' ? typedNumber(text, arg.value, type, isExact) : text;
    }
    const variable = 'ref' in arg ? this.context.variables.get(keyOf(arg.ref)) : undefined;
    if (!variable) return nullOf(language);
    if (arg.kind === 'rest')
      return converted(language, `(${arg.total} - ${variable.name})`, variable.type, type).replace(
        /^\((\d.*)\)$/,
        '$1',
      );
    return passedAs(language, variable, type, isExact);
  }

  private number(arg: Numeral, type: CType, role: Role | undefined): string {
    const { value } = arg;
    if (role?.kind === 'number' && role.style === 'character' && value >= 0 && value < 127)
      return characterLiteral(value);
    const [of, buffer] =
      role?.kind === 'length'
        ? [this.step.args[role.of], this.context.variables.get(keyOf(refAt(this.step.id, role.of)))]
        : [];
    if (buffer && value === lengthOf(of) && value > 0 && of?.kind !== 'array')
      return `sizeof ${buffer.name}${of?.kind === 'space' ? '' : ' - 1'}`;
    return numberLiteral(arg.exact === undefined ? value : integerOf(arg), type);
  }
}

function qualified({ spelling, isConst }: CType): string {
  return !isConst ? spelling : spelling.endsWith('*') ? `${spelling}const` : `const ${spelling}`;
}

const SUFFIXES: Readonly<Record<string, string>> = {
  int: '',
  'unsigned int': 'U',
  long: 'L',
  'unsigned long': 'UL',
  'long long': 'LL',
  'unsigned long long': 'ULL',
};

/** C++ turns no number into an enum by itself, and chooses an overload by the type of a literal. */
function typedNumber(text: string, value: number, type: CType, isExact: boolean): string {
  if (type.kind !== 'int') return text;
  if (type.base === '_Bool') return value === 0 ? 'false' : 'true';
  if (!type.group && (!isExact || (type.base === 'char' && text.startsWith("'")))) return text;
  const suffix = type.group ? undefined : SUFFIXES[type.base];
  return suffix !== undefined && /^-?\d+$/.test(text) ? text + suffix : cast('c++', type.spelling, text);
}

function converted(language: Language, text: string, from: CType, to: CType): string {
  const isSame =
    from.kind === 'int' && to.kind === 'int'
      ? from.base === to.base && from.bytes >= 4 && from.group === to.group
      : from.spelling === to.spelling;
  return isSame ? text : cast(language, to.spelling, text);
}

/** A variable as the argument for a parameter of this type. */
export function passedAs(language: Language, variable: Variable, type: CType, isExact = false): string {
  const [given, wanted] = [pointee(variable.type), pointee(type)];
  if (
    isExact &&
    given?.kind === 'record' &&
    wanted?.kind === 'record' &&
    (given.name !== wanted.name || given.isConst !== wanted.isConst)
  )
    return type.cpp
      ? `&static_cast<${type.spelling.replace(/\*$/, '&')}>(${objectAt(variable.name)})`
      : `static_cast<${type.spelling}>(${variable.name})`;
  if (variable.type.kind === 'record') return type.kind === 'record' ? variable.name : `&${variable.name}`;
  if (type.kind !== 'pointer')
    return type.kind === 'record' ? objectAt(variable.name) : converted(language, variable.name, variable.type, type);
  const held = variable.size === undefined ? pointee(variable.type) : variable.type;
  const isAlike =
    type.to.kind === 'void' ||
    (type.to.kind === 'int' ? held?.kind === 'int' && held.base === type.to.base : held?.kind === type.to.kind);
  return isAlike ? variable.name : cast(language, type.spelling, variable.name);
}
