// Turns each C++ function into the C-like call forms that a test can use, or says why it has none.
import { type Api, type ApiFunction, type CType, declare, type Param, pointee } from '../../../program/api.js';
import { VOID } from '../../../program/c-types.js';
import { ownName } from '../../../program/cpp-name.js';
import { sentences, snake } from '../../../program/words.js';
import { groupBy } from '../../../program/lists.js';
import { docsOf } from '../functions.js';
import type { Linker } from '../linker.js';
import type { CppFunctionResults } from './declared.js';
import { hasDefault, type CppFunction, patternOf } from './members.js';
import { CALLABLE } from './recorder.js';
import { withList, withPlaces, withRanges } from './stand-ins.js';
import type { ResolvedFunction } from './templates.js';
import { byReference, byValue, type CppTypes } from './types.js';
import { unsetBy } from './unset.js';
import { CursorKind, TypeKind } from '../../kinds.js';
import type { Type } from '../../libclang.js';

type LeftOut = Api['leftOut'][number];

/** The operators that return the object that they were called on. */
const CHAINED = /^operator ?([-+*/%&|^]?=|<<=?|>>=?|\+\+|--)$/;
const ITERATES = 'Holdfast does not step or read an iterator, which is valid only inside its range';
const TAKES_ITERATOR = 'Holdfast cannot tell which iterators it may be given';
const LEAVES = 'it leaves';
const STEPS_OR_READS = /^operator ?(\*|\+\+|--|\[\]|[-+]=?)$/;

export function declared({ clang }: CppTypes, member: CppFunction): ResolvedFunction {
  const params = clang
    .parameters(member.cursor)
    .map((each) => ({ name: clang.name(each), type: clang.typeOf(each), hasDefault: hasDefault(clang, member, each) }));
  const result = member.form === 'constructor' ? undefined : clang.resultOf(member.cursor);
  return { member, params, result, explicit: '', instance: '' };
}

export function whyLeftOut(
  types: CppTypes,
  { cursor, name, form, source, start, end, owner = '' }: CppFunction,
  linker?: Linker,
): string | undefined {
  const { clang } = types;
  if (
    form === 'constructor' &&
    types.views.has(owner) &&
    clang.parameters(cursor).some((each) => types.spell(clang.typeOf(each)).includes('std::string &'))
  )
    return 'the view would outlive its string';
  const unset = form === 'constructor' ? unsetBy(clang, cursor) : undefined;
  if (unset !== undefined) return `${LEAVES} ${unset} undefined`;
  if (/^_|_$/.test(name)) return 'its underscore marks it as internal';
  if (/iterator/i.test(owner) && STEPS_OR_READS.test(name)) return ITERATES;
  const isThere =
    !linker ||
    clang.isDefinedAnywhere(cursor) ||
    // libclang knows only of a method that it is defaulted, and not of a friend.
    /=\s*default$/.test(source.slice(start, end)) ||
    clang.query('CXXMethod_isPureVirtual', cursor) ||
    clang.query('CXXMethod_isDefaulted', cursor);
  return isThere ? undefined : linker?.whyUndefined(cursor);
}

/** One way to call a function: with all its arguments, or with none of those that have defaults. */
interface Form extends ApiFunction {
  readonly resolved: ResolvedFunction;
  readonly signature: string;
}

function formsOf(types: CppTypes, resolved: ResolvedFunction): Form[] {
  const { member, params, explicit, instance } = resolved;
  const { owner = '', form, isConst, cursor, scope, file, line } = member;
  const { clang } = types;
  const given = resolved.result ? types.result(resolved.result) : byValue(owner);
  const result =
    given.kind === 'other' || (CHAINED.test(member.name) && given.cpp?.passing === 'reference') ? VOID : given;
  const self: Param[] =
    form === 'method'
      ? [{ name: snake(owner.replace(/<.*/, '').replace(/.*::/, '')), type: byReference(owner, isConst) }]
      : [];
  const target = resolved.result ? types.spell(resolved.result) : '';
  const name = scope + (cursor.kind === CursorKind.conversion ? `operator ${target}` : member.name) + explicit;
  const required = params.filter((each) => !each.hasDefault).length;
  return [...new Set([required, params.length])].flatMap((count): Form[] => {
    const own = params.slice(0, count).map((each, index) => ({ ...each, name: each.name || `arg${index + 1}` }));
    const pattern = patternOf(member, self.length + count, explicit, target);
    if (pattern === undefined) return [];
    const spelled = (type: Type): string =>
      clang.canonical(type).kind === TypeKind.pointer
        ? types.spell(type).replace(/\*const$/, '*')
        : /[&*]/.test(types.spell(type))
          ? types.spell(type)
          : types.nameOf(type);
    const written = own.map(({ type, name: each }) => declare({ spelling: spelled(type) }, each));
    return [
      {
        ...{ resolved, name, pattern, form, file, line, result, owner: member.owner },
        signature: `(${own.map(({ type }) => spelled(type)).join(', ')})${isConst ? ' const' : ''}`,
        declaration: `${target} ${name}(${written.join(', ')})${isConst ? ' const' : ''}`.trim(),
        params: [
          ...self,
          ...own.map((each) => ({
            name: each.name,
            type: types.param(each.type),
            ...(instance !== '' && !types.spell(each.type).includes(CALLABLE) && { isExact: true }),
          })),
        ],
        variadic: clang.isVariadic(clang.typeOf(cursor)),
        deprecated: clang.isDeprecated(cursor),
        ...(clang.query('CXXMethod_isVirtual', cursor) !== 0 && { isVirtual: true }),
        ...(clang.query('CXXMethod_isPureVirtual', cursor) !== 0 && { isPure: true }),
      },
    ];
  });
}

const isObject = (type: CType | undefined): boolean => type !== undefined && pointee(type)?.kind === 'record';

/** Marks the parameters at which the compiler could prefer one of `competitors`. */
function amongOverloads(form: Form, competitors: readonly Form[]): Param[] {
  const takesAsMany = ({ params, resolved }: Form): boolean => {
    const most =
      params.length +
      resolved.params.length -
      params.filter((_, index) => index >= Number(resolved.member.form === 'method')).length;
    return params.length <= form.params.length && form.params.length <= most;
  };
  const close = competitors.filter((competitor) => competitor.resolved !== form.resolved && takesAsMany(competitor));
  return form.params.map((param, index) => {
    const { type } = param;
    const competes = ({ params, signature }: Form): boolean => {
      const other = params[index]?.type;
      if (!other || (other.spelling === type.spelling && other.cpp?.spelling === type.cpp?.spelling)) return false;
      if (index === 0 && form.form === 'method') return form.signature === `${signature} const`;
      return !isObject(type) || (isObject(other) && other.cpp?.passing !== 'moved');
    };
    // Between two literals, an operator would be the built-in one.
    const isOperand =
      type.cpp?.passing === 'converted' &&
      form.pattern?.startsWith('$0 ') === true &&
      form.params[0]?.type.cpp?.passing === 'converted';
    return isOperand || close.some(competes) ? { ...param, isExact: true } : param;
  });
}

/** `isSized` says that its class has `begin` and `size`. Undefined if it cannot be called safely. */
function withStandIns(
  types: CppTypes,
  source: ApiFunction,
  { member, params }: ResolvedFunction,
  isSized: boolean,
): ApiFunction | undefined {
  const { clang } = types;
  const self = Number(member.form === 'method');
  const given = params.slice(0, source.params.length - self);
  const iterators = given.flatMap(({ type }, index) => (/iterator/i.test(clang.spelling(type)) ? [index + self] : []));
  if (iterators.length > 0 && member.form === 'method' && !member.isConst && !/iterator/i.test(member.owner ?? ''))
    return isSized ? withPlaces(source, iterators) : undefined;
  const last = source.params.at(-1)?.type.cpp?.spelling ?? '';
  const list = last.startsWith('std::initializer_list<') ? types.mentioned.get(last) : undefined;
  const [item] = list ? clang.templateArguments(list.type) : [];
  return item ? withList(source, types.param(item), last) : withRanges(source);
}

/** What a class says of its copies is said of its copy constructor. */
function copyingDoc({ classDoc }: CppFunction, { name, signature }: Form): ApiFunction['doc'] {
  const text = sentences(classDoc?.text ?? '')
    .filter((sentence) => /\bcop(y|ies|ying)\b/i.test(sentence))
    .join(' ');
  return classDoc && text !== '' && ownName(name + signature) === 'copy' ? { ...classDoc, text } : undefined;
}

/** A function is named with its scopes, and with its parameters' types if it has overloads or defaults. */
export function cppFunctions(
  types: CppTypes,
  all: readonly ResolvedFunction[],
): Pick<CppFunctionResults, 'forms' | 'refused'> {
  const docs = docsOf([...new Set(all.map(({ member }) => member))]);
  const forms = new Map<string, Form>();
  for (const form of all.flatMap((resolved) => formsOf(types, resolved))) {
    const known = forms.get(form.name + form.signature);
    if (!known || (!docs.has(known.resolved.member) && docs.has(form.resolved.member) && form.resolved.instance === ''))
      forms.set(form.name + form.signature, form);
  }
  // An operator may be a member of one operand, or free in the namespace of either.
  const familyOf = ({ name, resolved: { member } }: Form): string =>
    /^operator\W/.test(member.name) ? member.name : name;
  const byName = groupBy(forms.values(), familyOf);
  const has = (owner: string | undefined, name: string): boolean => byName.has(`${owner}::${name}`);
  const judged = [...forms.values()].map((form) => {
    const { resolved, signature, ...rest } = form;
    const family = byName.get(familyOf(form)) ?? [];
    const isInfix = familyOf(form) !== form.name;
    const competitors = isInfix
      ? family.filter(
          ({ params: [first] }) =>
            !isObject(first?.type) || first?.type.cpp?.spelling === form.params[0]?.type.cpp?.spelling,
        )
      : family;
    const isShared = form.form === 'constructor' || family.some((other) => other !== form && other.name === form.name);
    const source = {
      ...rest,
      name: isShared ? form.name + signature : form.name,
      params: amongOverloads(form, competitors),
      doc: docs.get(resolved.member) ?? copyingDoc(resolved.member, form),
    };
    const isSized = has(form.owner, 'begin') && has(form.owner, 'size');
    return { resolved, source: withStandIns(types, source, resolved, isSized) };
  });
  return {
    forms: judged.flatMap(({ resolved, source }) => (source ? [[resolved.member, source]] : [])),
    refused: judged.flatMap(({ resolved, source }) => (source ? [] : [[resolved.member, TAKES_ITERATOR]])),
  };
}

export const leftOut = ({ scope, name, file, line }: CppFunction, reason: string): LeftOut => ({
  // Settings may name such a constructor as they name the others.
  name: scope + name + (reason.startsWith(LEAVES) ? '()' : ''),
  file,
  line,
  reason,
});
