// Reads the functions of a C API, and the macros that can be called like one.
import { type Api, type ApiFunction, type Doc, type Param, signatureOf } from '../../program/api.js';
import { isSource } from '../../program/language.js';
import { readBytes } from '../../system/files.js';
import { Comments } from './comments.js';
import { macroText } from './constants.js';
import type { HeaderEntry, HeaderSet } from './header-set.js';
import type { Linker } from './linker.js';
import { parseMacro, typeAccessor, typeMacro } from './macros.js';
import { convertParameter, convertType, isUnprototyped } from './types.js';
import { CursorKind } from '../kinds.js';
import type { Cursor, Libclang } from '../libclang.js';

interface FunctionDefinition {
  readonly file: string;
  readonly params: readonly Param[];
  readonly doc: Doc | undefined;
}

const paramsOf = (clang: Libclang, cursor: Cursor): Param[] =>
  clang
    .parameters(cursor)
    .map((param) => ({ name: clang.name(param), type: convertParameter(clang, clang.typeOf(param)) }));

/** Definitions give what a declaration leaves out of its parameters, and some libraries document there. */
function definitions(headers: HeaderSet, wanted: ReadonlySet<string>): Map<string, FunctionDefinition> {
  const { clang, library } = headers;
  const found = new Map<string, FunctionDefinition>();
  const commentsByFile = new Map<string, Comments>();
  for (const unit of library.units.filter(({ own }) => own)) {
    const parsed = clang.parse(unit.file, unit.flags, { skipsBodies: true });
    for (const cursor of parsed.cursors()) {
      if (cursor.kind !== CursorKind.function || !wanted.has(clang.name(cursor))) continue;
      // The unit may be one that only includes the others.
      const source = clang.where(cursor).file;
      const isDefining = source === unit.file || (isSource(source) && headers.ownPathOf(source) !== undefined);
      const name = clang.name(cursor);
      if (!isDefining || (found.get(name)?.params.length ?? 0) > clang.parameters(cursor).length) continue;
      const comments = commentsByFile.get(source) ?? new Comments(readBytes(source));
      commentsByFile.set(source, comments);
      const file = headers.pathOf(source);
      const [doc] = comments.ofFunctions([{ name, start: clang.extent(cursor).start, end: Number.POSITIVE_INFINITY }]);
      found.set(name, { file, params: paramsOf(clang, cursor), doc: doc && { ...doc, file } });
    }
    parsed.dispose();
  }
  return found;
}

export function docsOf(entries: readonly HeaderEntry[]): Map<HeaderEntry, Doc> {
  const docs = new Map<HeaderEntry, Doc>();
  for (const file of new Set(entries.map((entry) => entry.file))) {
    const inFile = entries.filter((entry) => entry.file === file).sort((a, b) => a.start - b.start);
    const attached = inFile[0]?.comments.ofFunctions(inFile) ?? [];
    inFile.forEach((entry, index) => attached[index] && docs.set(entry, { ...attached[index], file }));
  }
  return docs;
}

function declaredFunctions(headers: HeaderSet): ApiFunction[] {
  const { clang } = headers;
  const entries = headers.entries.filter(({ cursor }) => cursor.kind === CursorKind.function);
  const defined = definitions(headers, new Set(entries.map(({ name }) => name)));
  const docs = docsOf(entries);
  const functions = new Map<string, ApiFunction>();
  for (const entry of entries) {
    const { cursor, name, file, line } = entry;
    const type = convertType(clang, clang.typeOf(cursor));
    if (type.kind !== 'function' || functions.get(name)?.doc) continue;
    const definition = defined.get(name);
    // `f()` in C declares nothing about the parameters.
    const given = isUnprototyped(clang, clang.typeOf(cursor)) ? (definition?.params ?? []) : paramsOf(clang, cursor);
    const params = given.map((param, index) => ({
      ...param,
      name: param.name || definition?.params[index]?.name || `arg${index + 1}`,
    }));
    const doc = docs.get(entry) ?? definition?.doc;
    const form = clang.isStatic(cursor) ? 'inline' : 'function';
    const { result, variadic } = type;
    functions.set(name, {
      name,
      form,
      file,
      line,
      result,
      params,
      variadic,
      deprecated: clang.isDeprecated(cursor),
      doc,
      definedIn: definition?.file,
    });
  }
  return [...functions.values()];
}

export function readFunctions(
  headers: HeaderSet,
  linker: Linker,
  records: Api['records'],
): Pick<Api, 'functions' | 'declared' | 'leftOut'> {
  const functions = new Map<string, ApiFunction>();
  const leftOut = new Map<string, Api['leftOut'][number]>();
  const leaveOut = ({ name, file, line }: HeaderEntry | ApiFunction, reason: string): void =>
    void leftOut.set(name, { name, file, line, reason });
  const cursors = new Map(
    headers.entries.flatMap(({ name, cursor }) => (cursor.kind === CursorKind.function ? [[name, cursor]] : [])),
  );
  /** A function that only serves a macro is not among them, nor is a macro that is not known to stand for a call. */
  const counted = new Map(declaredFunctions(headers).map((each) => [each.name, each]));
  for (const each of counted.values()) {
    const cursor = each.form === 'function' && !isSource(each.file) ? cursors.get(each.name) : undefined;
    const reason = cursor && linker.whyUndefined(cursor);
    if (reason !== undefined) leaveOut(each, reason);
    else functions.set(each.name, each);
  }

  for (const entry of headers.entries.filter(({ cursor }) => cursor.kind === CursorKind.macro)) {
    const macro = parseMacro(entry.name, macroText(entry));
    if (!macro || functions.has(macro.name)) continue;
    const wrapper = typeMacro(macro, functions) ?? typeAccessor(macro, records);
    if (!wrapper) {
      if (!counted.has(macro.name))
        leaveOut(entry, `a macro (${macro.params.join(', ')}) whose types cannot be told from a call or a field`);
      continue;
    }
    const { name, file, line, comments } = entry;
    const { callee, params, result, hidesCallee } = wrapper;
    const own = comments.withPrototype(name) ?? {
      text: comments.beside({ ...entry, start: entry.source.lastIndexOf('#', entry.start) }),
      line,
    };
    const doc = own.text ? { ...own, file } : callee?.doc;
    const call: ApiFunction = {
      variadic: false,
      deprecated: false,
      ...callee,
      name,
      form: 'macro',
      file,
      line,
      params,
      result,
      doc,
    };
    functions.set(name, call);
    counted.set(name, call);
    // A header may declare a function, and then define a macro in its place.
    leftOut.delete(name);
    if (callee && hidesCallee) {
      leaveOut(callee, `reached through the macro ${name}`);
      counted.delete(callee.name);
    }
  }

  for (const each of functions.values()) {
    if (/^_|_$/.test(each.name) && !leftOut.has(each.name)) leaveOut(each, 'its underscore marks it as internal');
  }
  return {
    functions: [...functions.values()].filter(({ name }) => !leftOut.has(name)),
    declared: [...counted.values()].map((each) => {
      const { name, file, line } = each;
      const reason = leftOut.get(name)?.reason;
      return { name, file, line, reason, signature: signatureOf(each), forms: reason === undefined ? [name] : [] };
    }),
    leftOut: [...leftOut.values()],
  };
}
