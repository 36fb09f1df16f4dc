// Reads the enums, integer macros and string macros of the public headers, in groups.
import type { Api, ConstantGroup } from '../../program/api.js';
import { stringsIn, withoutComments } from '../../program/c-source.js';
import { bitFields } from './bit-fields.js';
import type { HeaderEntry, HeaderSet } from './header-set.js';
import { tagOf } from './types.js';
import { CursorKind } from '../kinds.js';

/** What follows a macro's name, on one line. */
export function macroText({ source, start, end, name }: HeaderEntry): string {
  return withoutComments(source.slice(start + name.length, end)).replace(/\\\r?\n/g, ' ');
}

function enums({ clang, entries }: HeaderSet): ConstantGroup[] {
  return entries
    .filter(({ cursor }) => cursor.kind === CursorKind.enum && clang.isDefinition(cursor))
    .map((entry) => {
      const scope = clang.query('EnumDecl_isScoped', entry.cursor)
        ? `${tagOf(clang, clang.typeOf(entry.cursor))}::`
        : entry.scope;
      const members = clang
        .children(entry.cursor)
        .filter(({ kind }) => kind === CursorKind.enumConstant)
        .map((member) => ({ name: scope + clang.name(member), value: clang.enumValue(member) }));
      const tag = tagOf(clang, clang.typeOf(entry.cursor));
      return {
        name: /^[\w:]+$/.test(tag) ? tag : (members[0]?.name ?? ''),
        form: 'enum',
        file: entry.file,
        line: entry.line,
        doc: entry.comments.around(entry),
        members,
      };
    });
}

/** The compiler works out each macro's value. One that is no integer constant gets none. */
function evaluate(headers: HeaderSet, macros: readonly HeaderEntry[]): Map<string, number> {
  const probes = macros.map(({ name }) => `static const __typeof__(${name}) holdfast_${name} = ${name};`);
  const cursors = macros.length > 0 ? headers.probe(probes.join('\n')).cursors() : [];
  const values = new Map<string, number>();
  for (const cursor of cursors.filter(({ kind }) => kind === CursorKind.variable)) {
    const value = headers.clang.integerValue(cursor);
    if (value !== undefined && Number.isSafeInteger(value))
      values.set(headers.clang.name(cursor).replace(/^holdfast_/, ''), value);
  }
  return values;
}

function macroGroups(macros: readonly HeaderEntry[], values: ReadonlyMap<string, number>): ConstantGroup[] {
  const runs: HeaderEntry[][] = [];
  for (const macro of macros.filter(({ name }) => values.has(name))) {
    const last = runs.at(-1)?.at(-1);
    const gap =
      last?.file === macro.file
        ? macro.source.slice(last.end, macro.start).replace(/\/\*[^]*?\*\//g, 'comment')
        : '\n\n';
    if (/\n\s*\n/.test(gap)) runs.push([macro]);
    else runs.at(-1)?.push(macro);
  }
  return runs.flatMap(([first, ...rest]) => {
    if (!first) return [];
    const members = [first, ...rest].map(({ name }) => ({ name, value: values.get(name) ?? 0 }));
    const doc = first.comments.around({ start: first.start, end: (rest.at(-1) ?? first).end });
    return [{ name: first.name, form: 'macros', file: first.file, line: first.line, doc, members } as const];
  });
}

/** The integer constants of each C++ namespace or class. */
function variables({ clang, entries, library }: HeaderSet): ConstantGroup[] {
  const groups = new Map<string, ConstantGroup>();
  for (const entry of library.language === 'c++' ? entries : []) {
    const { cursor, scope, name, file, line } = entry;
    const isConstant = cursor.kind === CursorKind.variable && clang.isConst(clang.canonical(clang.typeOf(cursor)));
    const value = isConstant ? clang.integerValue(cursor) : undefined;
    if (value === undefined || !Number.isSafeInteger(value) || name === 'value') continue;
    const group = groups.get(scope) ?? { name: scope + name, form: 'macros', file, line, doc: '', members: [] };
    groups.set(scope, { ...group, members: [...group.members, { name: scope + name, value }] });
  }
  return [...groups.values()];
}

export function readConstants(headers: HeaderSet): Pick<Api, 'constants' | 'strings'> {
  const named = headers.entries.filter(
    (entry) => entry.cursor.kind === CursorKind.macro && /^\s+\S/.test(macroText(entry)) && !entry.name.startsWith('_'),
  );
  const macros = [...new Map(named.map((entry) => [entry.name, entry])).values()];
  const groups = enums(headers);
  const inEnum = new Set(groups.flatMap(({ members }) => members.map(({ name }) => name)));
  const numeric = macros.filter(
    (macro) => /^[\w\s()|&^~<>+*/'\\-]+$/.test(macroText(macro)) && !inEnum.has(macro.name),
  );
  const runs = macroGroups(numeric, evaluate(headers, numeric));
  const definitions = headers.entries
    .filter(({ cursor }) => cursor.kind === CursorKind.macro)
    .map((entry) => ({ name: entry.name, text: macroText(entry) }));
  return {
    constants: [...groups, ...variables(headers), ...runs, ...bitFields(runs, definitions)].filter(
      ({ members }) => members.length > 0,
    ),
    strings: macros
      .filter((macro) => /^\s*"([^"\\]|\\.)*"\s*$/.test(macroText(macro)))
      .map((macro) => ({ name: macro.name, value: stringsIn(macroText(macro))[0] ?? '' })),
  };
}
