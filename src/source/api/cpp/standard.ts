// The standard library's types, as far as a test needs to make them and look into them.
import { type ApiClass, type ApiFunction, type CType, pointee } from '../../../program/api.js';
import { BOOL, CHAR, pointerTo, SIZE } from '../../../program/c-types.js';
import { Helpers } from './helper.js';
import type { CppTypes, Mention } from './types.js';
import type { Type } from '../../libclang.js';

export interface Standard {
  readonly header: string;
  readonly helpers: readonly ApiFunction[];
  /** The classes that a test makes in its place, such as `std::istringstream` for `std::istream`. */
  readonly classes?: readonly ApiClass[];
}

export const STANDARD_EXCEPTIONS = [
  ...['invalid_argument', 'out_of_range', 'length_error', 'domain_error', 'logic_error'],
  ...['range_error', 'overflow_error', 'underflow_error', 'runtime_error', 'bad_alloc', 'exception'],
].map((name) => `std::${name}`);

const TEXT = pointerTo(CHAR, true);
const STRING: CType = { ...TEXT, cpp: { passing: 'string', spelling: 'std::string' } };

function stream(name: string, bases: readonly string[]): Standard {
  const of = new Helpers(name);
  const isInput = bases.includes('std::istream');
  return {
    header: 'sstream',
    classes: [{ name, bases }],
    helpers: [
      isInput
        ? of.construct('new', '($0)', { text: { ...TEXT, cpp: { passing: 'converted', spelling: 'std::string' } } })
        : of.construct('new', '()'),
      ...(bases.includes('std::ostream') ? [of.accessor('str', '$0.str()', STRING)] : []),
      of.deleter(),
    ],
  };
}

class StandardTemplate {
  private readonly of: Helpers;

  constructor(
    private readonly types: CppTypes,
    name: string,
    private readonly args: readonly Type[],
  ) {
    this.of = new Helpers(name);
  }

  private given(index: number): CType {
    return this.args[index] ? this.types.param(this.args[index]) : TEXT;
  }

  /** An element that is an object is only lent. */
  private shown(index: number): CType {
    const type = this.args[index] ? this.types.result(this.args[index]) : TEXT;
    const target = type.cpp?.passing === 'value' ? pointee(type) : undefined;
    return target ? { ...pointerTo(target, true), cpp: { passing: 'reference', spelling: target.spelling } } : type;
  }

  private container(header: string, ...more: ApiFunction[]): Standard {
    const { of } = this;
    return { header, helpers: [of.construct('new', '()'), of.accessor('size', '$0.size()', SIZE), ...more] };
  }

  private pointer(maker: string | undefined): Standard {
    const { of, types, args } = this;
    const target = args[0] && types.direct(args[0]);
    const helpers =
      target?.kind === 'record' ? [of.accessor('get', '$0.get()', pointerTo(target, target.isConst))] : [];
    // Making one takes a class that can be copied. For any other the compiler leaves this out.
    const pattern = maker
      ? `${maker}<${target?.spelling}>($0)`
      : `std::unique_ptr<${target?.spelling}>(new ${target?.spelling}($0))`;
    return {
      header: 'memory',
      helpers: [
        ...helpers,
        of.accessor('has_value', 'static_cast<bool>($0)', BOOL),
        of.factory('new', pattern, { value: this.given(0) }),
      ],
    };
  }

  describe(template: string): Standard | undefined {
    const { of } = this;
    const header = template.replace(/multi/, '');
    const ifOrdered = (...accessors: ApiFunction[]): ApiFunction[] =>
      template.startsWith('unordered') ? [] : accessors;
    switch (template) {
      case 'vector':
      case 'deque':
      case 'list':
        return this.container(
          header,
          of.mutator('push_back', '$0.push_back($1)', { item: this.given(0) }),
          of.accessor('first', template === 'list' ? '*$0.begin()' : '$0.at(0)', this.shown(0)),
          of.accessor('last', '$0.back()', this.shown(0)),
          ...(template === 'list' ? [] : [of.accessor('at', '$0.at($1)', this.shown(0), { index: SIZE })]),
        );
      case 'set':
      case 'multiset':
      case 'unordered_set':
        return this.container(
          header,
          of.mutator('insert', '$0.insert($1)', { item: this.given(0) }),
          ...ifOrdered(of.accessor('first', '*$0.begin()', this.shown(0))),
        );
      case 'map':
      case 'multimap':
      case 'unordered_map':
        return this.container(
          header,
          of.mutator('emplace', '$0.emplace($1, $2)', { key: this.given(0), value: this.given(1) }),
          ...ifOrdered(
            of.accessor('first_key', '$0.begin()->first', this.shown(0)),
            of.accessor('first_value', '$0.begin()->second', this.shown(1)),
          ),
        );
      case 'optional':
        return {
          header,
          helpers: [
            of.construct('none', '()'),
            of.construct('new', '($0)', { value: this.given(0) }),
            of.accessor('has_value', '$0.has_value()', BOOL),
            of.accessor('value', '$0.value()', this.shown(0)),
          ],
        };
      case 'pair':
        return {
          header: 'utility',
          helpers: [
            of.construct('new', '($0, $1)', { first: this.given(0), second: this.given(1) }),
            of.accessor('first', '$0.first', this.shown(0)),
            of.accessor('second', '$0.second', this.shown(1)),
          ],
        };
      case 'unique_ptr':
        return this.pointer(undefined);
      case 'shared_ptr':
        return this.pointer('std::make_shared');
      case 'duration':
        return {
          header: 'chrono',
          helpers: [
            of.construct('new', '($0)', { count: this.given(0) }),
            of.accessor('count', '$0.count()', this.shown(0)),
          ],
        };
      case 'span':
        return this.span();
      default:
        return undefined;
    }
  }

  private span(): Standard {
    const { of, types, args } = this;
    const name = `std::vector<${args[0] && types.nameOf(args[0])}>`;
    const items = new StandardTemplate(types, name, args).describe('vector')?.helpers ?? [];
    const owner = {
      ...pointerTo({ kind: 'record', name, spelling: name, typedefs: [], isConst: false }),
      cpp: { passing: 'reference', spelling: name },
    } as const;
    return {
      header: 'vector',
      helpers: [
        ...items,
        new Helpers(name).deleter(),
        of.construct('new', '($0)', { items: owner }),
        of.accessor('size', '$0.size()', SIZE),
      ],
    };
  }
}

/** Undefined for a type that tests cannot make, though they may pass one on. */
export function standardType(types: CppTypes, spelling: string, { name, type }: Mention): Standard | undefined {
  const of = new Helpers(spelling);
  switch (spelling) {
    case 'std::string':
      return {
        header: 'string',
        helpers: [
          of.construct('new', '()'),
          of.construct('of', '($0)', { text: TEXT }),
          of.accessor('text', '$0.c_str()', TEXT),
        ],
      };
    case 'std::istream':
    case 'std::istringstream':
      return stream('std::istringstream', ['std::istream']);
    case 'std::ostream':
    case 'std::ostringstream':
      return stream('std::ostringstream', ['std::ostream']);
    case 'std::iostream':
    case 'std::stringstream':
      return stream('std::stringstream', ['std::iostream', 'std::istream', 'std::ostream']);
    default:
      return new StandardTemplate(types, spelling, types.clang.templateArguments(type)).describe(name);
  }
}
