// Reads the types that a project's own calls pass where a prototype hides them.
import { dirname } from 'node:path';
import { type CType, isChar, type Place, pointee } from '../../program/api.js';
import { bare } from '../../program/c-source.js';
import { isCppSource } from '../../program/language.js';
import { type CallingFile, type HiddenTypeCall, callsOf } from './call-sites.js';
import type { HeaderSet } from './header-set.js';
import { type HiddenTypes, isUntyped } from './hidden-types.js';
import { pointerFrom } from './public-types.js';
import { convertParameter, convertType } from './types.js';
import { CursorKind } from '../kinds.js';
import type { Cursor, TranslationUnit, Type } from '../libclang.js';

/** Among the extra arguments, `zero` may be a number or a pointer, and `null` is some pointer. `unknown` shows nothing. */
export type ObservedType = CType | 'zero' | 'null' | 'unknown';

export interface ObservedCall extends Place {
  readonly hidden: HiddenTypes;
  readonly args: readonly string[];
  /** The types of the hidden parameters, then of the result if it is hidden, then of the variable arguments. */
  readonly types: readonly ObservedType[];
  /** For each declared parameter, the public constants that reach it. */
  readonly constants: readonly (readonly string[])[];
}

const CONVERSIONS = [
  CursorKind.implicit,
  CursorKind.brackets,
  CursorKind.cast,
  CursorKind.staticCast,
  CursorKind.reinterpretCast,
];
const CAST_BEFORE = /(\([\w\s]+\**[\s*]*\)|\b(static|reinterpret)_cast<[^<>]+>\s*\()[\s(]*$/;
const ASSIGNMENT_BEFORE = /(?<![-+*/%&|^<>=!])=\s*$/;
const LOOK_BEHIND = 200;

const isNull = (text: string): boolean => /^(0|NULL|nullptr)$/.test(bare(text));

/** A file that the build does not compile has no flags of its own, so it borrows the library's. */
function flagsFor({ library }: HeaderSet, file: string): string[] {
  const folders = new Set([...library.includes, ...library.units.map((unit) => dirname(unit.file)), library.root]);
  const flags = library.units.find((unit) => unit.file === file)?.flags ?? [
    ...['-x', isCppSource(file.replace(/\.in$/, '')) ? 'c++' : 'c'],
    ...[...folders].map((folder) => `-I${folder}`),
    ...library.defines.map((define) => `-D${define}`),
  ];
  return ['-ferror-limit=0', '-fno-spell-checking', ...flags];
}

class CallReader {
  constructor(
    private readonly headers: HeaderSet,
    private readonly unit: TranslationUnit,
    private readonly calling: CallingFile,
    private readonly constants: ReadonlySet<string>,
  ) {}

  read(site: HiddenTypeCall): ObservedCall[] {
    const { clang } = this.headers;
    const { hidden, args, line } = site;
    const declared = hidden.source.params;
    const call = this.unit.cursorAt(site.open);
    const passed = call?.kind === CursorKind.call ? clang.parameters(call) : undefined;
    if (passed?.length !== args.length || args.length < declared.length) return [];
    const types = [
      ...passed.flatMap((arg, index) =>
        hidden.params.includes(index) ? [isNull(args[index] ?? '') ? 'unknown' : this.pointerPassed(arg)] : [],
      ),
      ...(hidden.result ? [this.resultAt(site.start)] : []),
      ...passed.flatMap((arg, index) => (index < declared.length ? [] : [this.extra(arg, args[index] ?? '')])),
    ] as const;
    const constants = passed
      .slice(0, declared.length)
      .map((arg, index) => (declared[index]?.type.kind === 'int' ? this.constantsAt(arg, args[index] ?? '') : []));
    return [{ hidden, args, types, constants, line, file: this.headers.pathOf(this.calling.file) }];
  }

  /** The expression, and then what lies under each of its conversions. */
  private layers(cursor: Cursor): Cursor[] {
    const inner = CONVERSIONS.includes(cursor.kind) ? this.headers.clang.children(cursor).at(-1) : undefined;
    return inner ? [cursor, ...this.layers(inner)] : [cursor];
  }

  /** An array keeps its length, also when its address is taken. */
  private convert(type: Type): CType {
    const { clang } = this.headers;
    const target = clang.pointee(type);
    return convertParameter(clang, clang.arrayLength(clang.canonical(target)) > 0 ? target : type);
  }

  private pointerPassed(arg: Cursor): ObservedType {
    const { clang } = this.headers;
    const layers = this.layers(arg);
    const types = layers.map((layer) => this.convert(clang.typeOf(layer)));
    const typed = types.filter((type) => type.kind !== 'other' && !isUntyped(type));
    const [outer] = typed;
    const to = outer && pointee(outer);
    if (!outer || !to) return outer ?? 'unknown';
    if (isChar(to) && layers.at(-1)?.kind === CursorKind.string) return pointerFrom({ ...to, isConst: true });
    return typed.find((type) => type.kind === 'pointer' && type.length && type.to.spelling === to.spelling) ?? outer;
  }

  /** A number counts as it is after promotion, which is how the callee reads it. */
  private extra(arg: Cursor, text: string): ObservedType {
    if (text === '0') return 'zero';
    const type = convertType(this.headers.clang, this.headers.clang.typeOf(arg));
    if (type.kind !== 'pointer') return type.kind === 'other' ? 'unknown' : type;
    if (isUntyped(type) && isNull(text)) return 'null';
    const shown = this.pointerPassed(arg);
    return typeof shown === 'object' && shown.kind === 'pointer' ? shown : type;
  }

  private resultAt(start: number): ObservedType {
    const { clang } = this.headers;
    const before = this.calling.code.slice(Math.max(0, start - LOOK_BEHIND), start);
    const found = CAST_BEFORE.exec(before) ?? ASSIGNMENT_BEFORE.exec(before);
    const cursor = found ? this.unit.cursorAt(start - before.length + found.index) : undefined;
    const takers = [
      CursorKind.variable,
      CursorKind.binary,
      CursorKind.cast,
      CursorKind.staticCast,
      CursorKind.reinterpretCast,
    ];
    const type = cursor && takers.includes(cursor.kind) ? convertType(clang, clang.typeOf(cursor)) : undefined;
    return type?.kind === 'pointer' && !isUntyped(type) ? type : 'unknown';
  }

  /** The argument itself, or what the file's callers pass to a wrapper that hands it on without looking at it. */
  private constantsAt(arg: Cursor, text: string): string[] {
    const { clang } = this.headers;
    const { code } = this.calling;
    const name = bare(text);
    if (this.constants.has(name)) return [name];
    const inner = this.layers(arg).at(-1);
    const param = inner?.kind === CursorKind.nameUse ? clang.referenced(inner) : undefined;
    if (param?.kind !== CursorKind.parameter || clang.name(param) !== name) return [];
    const wrapper = clang.parent(param);
    const { start, end } = clang.extent(wrapper);
    const looked = new RegExp(
      `\\b(switch|if)\\s*\\(\\s*${name}\\b|\\b${name}\\s*([-+|&!<>]?=|[<>?])|[=!]=\\s*${name}\\b`,
    );
    if (!/^\w+$/.test(clang.name(wrapper)) || looked.test(code.slice(start, end))) return [];
    const index = clang.parameters(wrapper).map(clang.name).indexOf(name);
    const given = callsOf(code, [clang.name(wrapper)]).map(({ args }) => bare(args[index] ?? ''));
    return [...new Set(given.filter((each) => this.constants.has(each)))];
  }
}

/** The types at a file's calls, as the compiler sees them. A call that does not compile, or is under a false #if, gives none. */
export function observeCalls(headers: HeaderSet, calling: CallingFile, constants: ReadonlySet<string>): ObservedCall[] {
  return headers.clang.withParsed(calling.file, flagsFor(headers, calling.file), {}, (unit) => {
    const reader = new CallReader(headers, unit, calling, constants);
    return calling.sites.flatMap((site) => reader.read(site));
  });
}
