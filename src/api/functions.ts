import type { Api, ApiFunction, Doc } from '../program/api.js';
import { isSource } from '../program/language.js';
import { LENIENT } from '../project/flags.js';
import { readBytes } from '../system/files.js';
import { Comments } from './comments.js';
import { macroText } from './constants.js';
import type { Entry, HeaderSet } from './header-set.js';
import { CursorKind } from './libclang.js';
import { parseMacro, typeAccessor, typeMacro } from './macros.js';
import { convertParameter, convertType } from './types.js';

interface Definition {
  readonly file: string;
  readonly params: readonly string[];
  readonly doc: Doc | undefined;
}

/** Definitions name the parameters that prototypes leave out, and some libraries document there. */
function definitions(headers: HeaderSet, wanted: ReadonlySet<string>): Map<string, Definition> {
  const { clang, library, resourceDir } = headers;
  const found = new Map<string, Definition>();
  for (const unit of library.units.filter(({ own }) => own)) {
    const parsed = clang.parse(unit.file, ['-resource-dir', resourceDir, ...LENIENT, ...unit.flags]);
    const comments = new Comments(readBytes(unit.file));
    const file = headers.pathOf(unit.file);
    for (const cursor of parsed.cursors) {
      if (
        cursor.kind !== CursorKind.function ||
        !wanted.has(clang.name(cursor)) ||
        clang.where(cursor).file !== unit.file
      )
        continue;
      const name = clang.name(cursor);
      const [doc] = comments.ofFunctions([{ name, start: clang.extent(cursor).start, end: Number.POSITIVE_INFINITY }]);
      found.set(name, { file, params: clang.parameters(cursor).map(clang.name), doc: doc && { ...doc, file } });
    }
    parsed.dispose();
  }
  return found;
}

export function docsOf(entries: readonly Entry[]): Map<Entry, Doc> {
  const docs = new Map<Entry, Doc>();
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
    const params = clang.parameters(cursor).map((param, index) => ({
      name: clang.name(param) || definition?.params[index] || `arg${index + 1}`,
      type: convertParameter(clang, clang.typeOf(param)),
    }));
    // `f()` in C declares nothing about the parameters.
    if (params.length < (definition?.params.length ?? 0)) continue;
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

/** `linked` names the functions that the built library defines. */
export function readFunctions(
  headers: HeaderSet,
  linked: ReadonlySet<string>,
  records: Api['records'],
): Pick<Api, 'functions' | 'leftOut'> {
  const functions = new Map<string, ApiFunction>();
  const leftOut = new Map<string, Api['leftOut'][number]>();
  const leaveOut = ({ name, file, line }: Entry | ApiFunction, reason: string): void =>
    void leftOut.set(name, { name, file, line, reason });
  for (const each of declaredFunctions(headers)) {
    if (each.form === 'function' && !linked.has(each.name) && !isSource(each.file))
      leaveOut(each, 'this build does not define it');
    else functions.set(each.name, each);
  }

  for (const entry of headers.entries.filter(({ cursor }) => cursor.kind === CursorKind.macro)) {
    const macro = parseMacro(entry.name, macroText(entry));
    if (!macro || functions.has(macro.name)) continue;
    const wrapper = typeMacro(macro, functions) ?? typeAccessor(macro, records);
    if (!wrapper) {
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
    functions.set(name, {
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
    });
    if (callee && hidesCallee) leaveOut(callee, `reached through the macro ${name}`);
  }

  for (const each of functions.values()) {
    if (/^_|_$/.test(each.name) && !leftOut.has(each.name)) leaveOut(each, 'its underscore marks it as internal');
  }
  return {
    functions: [...functions.values()].filter(({ name }) => !leftOut.has(name)),
    leftOut: [...leftOut.values()],
  };
}
