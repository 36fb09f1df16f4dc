// libclang shows no member of a template's instance. So each is declared again, in a probe whose aliases stand for the
// template's parameters, and the compiler works out the types.
import { identifiersIn } from '../../../program/words.js';
import type { HeaderEntry, HeaderSet } from '../header-set.js';
import { splitArguments, writtenInstances } from './instances.js';
import { hasDefault, type CppFunction, membersOf, patternOf } from './members.js';
import { CALLABLE, CALLABLE_LINES } from './recorder.js';
import type { CppTypes } from './types.js';
import { childrenOf } from '../../cursors.js';
import { CursorKind, TypeKind } from '../../kinds.js';
import type { Cursor, Type } from '../../libclang.js';

/** A function with its types settled. */
export interface ResolvedFunction {
  readonly member: CppFunction;
  readonly params: readonly { readonly name: string; readonly type: Type; readonly hasDefault: boolean }[];
  /** Absent for a constructor. */
  readonly result?: Type;
  /** The template arguments that a call must spell out. `instance` has all of them. */
  readonly explicit: string;
  readonly instance: string;
}

type Binding = readonly (readonly [parameter: Cursor, argument: string])[];

interface TemplateProbe {
  readonly member: CppFunction;
  readonly ofClass: Binding;
  readonly own: Binding;
}

const MOST = { classes: 3, functions: 8, tried: 20, deduced: 5 };
/** For a template that the project never names with arguments. */
const USUAL = ['int', 'std::string'];
const PARAMETERS = [CursorKind.typeParameter, CursorKind.valueParameter, CursorKind.templateParameter];
const PRELUDE = `#include <string>\n#include <utility>\n#include <vector>\nusing namespace std;\nvoid test_log_call();\n${CALLABLE_LINES.join(' ')}\n`;
/** The usual names of a callable parameter. `Compare` is not one, since CALLABLE is always true and so no ordering. */
const CALLED = /^T?_?(F|Fn|Fun|Func|Function|Functor|Callable|Callback|Pred|Predicate|Unary\w+)_?(T|Type)?$/;

const opened = (namespace: string, text: string): string =>
  namespace
    .split('::')
    .filter(Boolean)
    .reduceRight((inner, name) => `namespace ${name} { ${inner} }`, text);

export class Templates {
  private readonly written: ReadonlyMap<string, string[][]>;
  /** The instances of class templates that get tests. */
  readonly classes = new Map<string, { entry: HeaderEntry; binding: Binding }>();

  constructor(
    private readonly headers: HeaderSet,
    private readonly types: CppTypes,
  ) {
    this.written = writtenInstances(headers.library);
  }

  /** The valid declarations named holdfast_N, by N. */
  private declare(lines: readonly string[]): Map<number, Cursor> {
    const { clang } = this.headers;
    const found = new Map<number, Cursor>();
    const visit = (cursor: Cursor): void => {
      const [, index] = /^holdfast_(\d+)$/.exec(clang.name(cursor)) ?? [];
      if (index !== undefined && !clang.query('isInvalidDeclaration', cursor)) found.set(Number(index), cursor);
      else if (cursor.kind === CursorKind.namespace && clang.where(cursor).file.endsWith('/user.cpp'))
        clang.children(cursor).forEach(visit);
    };
    if (lines.length > 0)
      this.headers
        .probe(PRELUDE + lines.join('\n'), ['-fno-access-control'])
        .cursors()
        .forEach(visit);
    return found;
  }

  private isPack({ source }: HeaderEntry, parameter: Cursor): boolean {
    const { start, end } = this.headers.clang.extent(parameter);
    return source.slice(start, end + 3).includes('...');
  }

  /** The template parameters that must be given an argument. A pack is left empty. */
  private needed(entry: HeaderEntry): Cursor[] {
    const { clang } = this.headers;
    return childrenOf(clang, entry.cursor, ...PARAMETERS).filter(
      (each) => !this.isPack(entry, each) && !hasDefault(clang, entry, each),
    );
  }

  /** Call this first: it also tells `types` the names of the instances. */
  chooseClasses(): void {
    const { clang, entries } = this.headers;
    const templates = entries.filter(
      ({ cursor }) => cursor.kind === CursorKind.classTemplate && clang.isDefinition(cursor),
    );
    const aliases = entries.filter(
      ({ cursor }) => cursor.kind === CursorKind.typedef || cursor.kind === CursorKind.alias,
    );
    const candidates = templates.flatMap((entry) => {
      const named = aliases.filter(({ cursor }) =>
        this.types.nameOf(clang.aliased(cursor)).startsWith(`${entry.scope}${entry.name}<`),
      );
      const lists = this.written.get(entry.name)?.slice(0, MOST.tried) ?? [];
      const spelled = (list: readonly string[]): string => `${entry.name}<${list.join(', ')}>`;
      return [
        ...named.map(({ scope, name }) => ({ entry, text: scope + name, alias: scope + name })),
        ...lists.map((list) => ({ entry, text: spelled(list), alias: '' })),
        ...USUAL.map((type) => ({ entry, text: spelled(this.needed(entry).map(() => type)), alias: undefined })),
      ];
    });
    const declared = this.declare(
      candidates.map(({ entry, text }, index) => opened(entry.namespace, `using holdfast_${index} = ${text};`)),
    );
    const shown = new Set<HeaderEntry>();
    for (const [index, { entry, alias }] of candidates.entries()) {
      const cursor = declared.get(index);
      const type = cursor && clang.canonical(clang.aliased(cursor));
      const spelling = type ? this.types.nameOf(type) : '';
      const count = [...this.classes.values()].filter((each) => each.entry === entry).length;
      const isWanted = count < MOST.classes && (alias !== undefined || !shown.has(entry));
      if (!type || !isWanted || !spelling.startsWith(`${entry.scope}${entry.name}<`) || this.classes.has(spelling))
        continue;
      const texts = splitArguments(spelling.slice(spelling.indexOf('<') + 1, -1));
      const args = clang
        .templateArguments(type)
        .map((each, at) => (each.kind === TypeKind.invalid ? texts[at] : this.types.spell(each)));
      const binding = childrenOf(clang, entry.cursor, ...PARAMETERS).flatMap((each, at) =>
        args[at] && !this.isPack(entry, each) ? [[each, args[at]] as const] : [],
      );
      if (alias) this.types.aliases.set(spelling, alias);
      if (alias !== undefined) shown.add(entry);
      this.classes.set(alias || spelling, { entry, binding });
    }
  }

  private valueParameters(member: CppFunction): Cursor[] {
    const { clang } = this.headers;
    return childrenOf(clang, member.cursor, CursorKind.parameter).filter(
      (each) => !clang.spelling(clang.typeOf(each)).endsWith('...'),
    );
  }

  private isDeduced(member: CppFunction, parameter: Cursor): boolean {
    const { clang } = this.headers;
    return this.valueParameters(member).some((each) =>
      identifiersIn(clang.spelling(clang.typeOf(each))).includes(clang.name(parameter)),
    );
  }

  /** Where the arguments are deduced, no text shows them. The types that the project names for the class's other templates are taken. */
  private bindings(member: CppFunction, siblings: readonly CppFunction[]): Binding[] {
    const needed = this.needed(member);
    if (member.cursor.kind !== CursorKind.functionTemplate || needed.length === 0) return [[]];
    const named = siblings
      .filter(
        ({ cursor, owner }) =>
          cursor.kind === CursorKind.functionTemplate && owner === member.owner && owner !== undefined,
      )
      .flatMap(({ name }) => this.written.get(name)?.map(([first = '']) => first) ?? []);
    const lists = [
      ...(this.written.get(member.name)?.slice(0, MOST.tried) ?? []),
      ...[...new Set([...USUAL, ...(needed.every((each) => this.isDeduced(member, each)) ? named : [])])]
        .slice(0, MOST.deduced)
        .map((type) => [type]),
    ];
    const isCalled = (each: Cursor): boolean =>
      CALLED.test(this.headers.clang.name(each)) && this.isDeduced(member, each);
    return lists.map((list) =>
      needed.map((each, at) => [each, isCalled(each) ? CALLABLE : (list[at] ?? list.at(-1) ?? '')] as const),
    );
  }

  private explicitCount({ member, own }: TemplateProbe): number {
    return own.findLastIndex(([each]) => !this.isDeduced(member, each)) + 1;
  }

  private probeText(probe: TemplateProbe, index: number): string {
    const { clang } = this.headers;
    const { member, ofClass, own } = probe;
    const aliases = [...ofClass, ...own].flatMap(([each, argument]) => {
      const name = clang.name(each);
      if (name === '' || each.kind === CursorKind.templateParameter) return [];
      return each.kind === CursorKind.typeParameter
        ? `using ${name} = ${argument};`
        : `static constexpr auto ${name} = ${argument};`;
    });
    const types = this.valueParameters(member).map((each) => clang.spelling(clang.typeOf(each)));
    const self = member.form === 'method' ? [`${member.isConst ? 'const ' : ''}${member.owner} &`] : [];
    const args = [...self, ...types].map((type) => `std::declval<${type}>()`);
    const names = own.slice(0, this.explicitCount(probe)).map(([each]) => clang.name(each));
    const call = patternOf(
      member,
      args.length,
      names.length > 0 ? `<${names.join(', ')}>` : '',
      clang.spelling(clang.resultOf(member.cursor)),
    );
    const result = `decltype(${call?.replace(/\$(\d+)/g, (_, at: string) => args[Number(at)] ?? '')})`;
    const owner =
      this.classes.get(member.owner ?? '')?.entry ??
      this.headers.entries.find(
        ({ scope, name, cursor }) => scope + name === member.owner && clang.isDefinition(cursor),
      );
    const base = owner && childrenOf(clang, owner.cursor, CursorKind.final).length === 0 ? ` : ${member.owner}` : '';
    return opened(
      member.namespace,
      `struct holdfast_${index}${base} { ${aliases.join(' ')} static ${result} holdfast_call(${types.join(', ')}); };`,
    );
  }

  private resolved(probe: TemplateProbe, declared: Cursor | undefined): ResolvedFunction | undefined {
    const { clang } = this.headers;
    const { member, own } = probe;
    const children = declared ? clang.children(declared) : [];
    const call = children.find((each) => clang.name(each) === 'holdfast_call');
    if (!call || children.some((each) => clang.query('isInvalidDeclaration', each))) return undefined;
    const args = own.map(([parameter, argument]) => {
      const alias = children.findLast(
        (each) => each.kind === CursorKind.alias && clang.name(each) === clang.name(parameter),
      );
      return alias ? this.types.spell(clang.aliased(alias)) : argument;
    });
    const listed = (count: number): string => (count > 0 ? `<${args.slice(0, count).join(', ')}>` : '');
    const originals = this.valueParameters(member);
    return {
      member,
      params: clang.parameters(call).map((each, at) => ({
        type: clang.typeOf(each),
        name: originals[at] ? clang.name(originals[at]) : '',
        hasDefault: originals[at] !== undefined && hasDefault(clang, member, originals[at]),
      })),
      result: member.form === 'constructor' ? undefined : clang.resultOf(call),
      explicit: listed(this.explicitCount(probe)),
      instance: listed(args.length),
    };
  }

  /** The functions of the chosen instances of class templates. */
  get members(): CppFunction[] {
    return [...this.classes].flatMap(([name, { entry }]) => membersOf(this.headers.clang, entry, name));
  }

  /** The function templates among `members`, and the members of the chosen classes, at the instances that compile. */
  resolve(members: readonly CppFunction[]): ResolvedFunction[] {
    const all = [...members.filter(({ cursor }) => cursor.kind === CursorKind.functionTemplate), ...this.members];
    const probes = all.flatMap((member) =>
      this.bindings(member, all).map(
        (own): TemplateProbe => ({ member, own, ofClass: this.classes.get(member.owner ?? '')?.binding ?? [] }),
      ),
    );
    const declared = this.declare(probes.map((probe, index) => this.probeText(probe, index)));
    const found = new Map<CppFunction, Map<string, ResolvedFunction>>();
    for (const [index, probe] of probes.entries()) {
      const own = found.get(probe.member) ?? new Map<string, ResolvedFunction>();
      const resolved = own.size < MOST.functions ? this.resolved(probe, declared.get(index)) : undefined;
      if (resolved) found.set(probe.member, own.set(resolved.instance, resolved));
    }
    return [...found.values()].flatMap((own) => [...own.values()]);
  }
}
