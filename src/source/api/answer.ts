// Reads a library's public API. This runs in the reader's process.
import type { Api } from '../../program/api.js';
import { LIMITS } from '../../program/limits.js';
import type { Library } from '../../build/library.js';
import { readCallForms } from './call-forms.js';
import { readConstants } from './constants.js';
import { readCpp } from './cpp/read.js';
import { unreadFunctions } from './declared.js';
import { readFunctions } from './functions.js';
import { withGuards } from './guards.js';
import { HeaderFailure, HeaderSet } from './header-set.js';
import { Linker } from './linker.js';
import { readNamedValues, readPublicMacros } from './named-values.js';
import { readProperties } from './properties.js';
import { readRecords } from './records.js';
import { readTypeFacts } from './type-facts.js';
import { typedCalls } from './retyped.js';
import { CursorKind } from '../kinds.js';
import type { Libclang } from '../libclang.js';

interface ApiQuestion {
  readonly library: Library;
  /** The symbols that the built library defines. */
  readonly linked: readonly string[];
}

type ApiAnswer =
  | { readonly kind: 'read'; readonly api: Api }
  | { readonly kind: 'no-header-compiles'; readonly error: string }
  | { readonly kind: 'too-large'; readonly functions: number };

function readC(headers: HeaderSet, linker: Linker): ReturnType<typeof readCpp> & Pick<Api, 'typedCalls'> {
  const types = readRecords(headers);
  const read = readFunctions(headers, linker, types.records);
  const typed = typedCalls(read.functions, readCallForms(headers, read.functions));
  return { ...read, ...types, ...readProperties(headers), typedCalls: typed };
}

export function answerApi(clang: Libclang, { library, linked }: ApiQuestion): ApiAnswer {
  try {
    const headers = new HeaderSet(clang, library);
    const { includes, defines } = headers;
    const count = headers.entries.filter(({ cursor }) => cursor.kind === CursorKind.function).length;
    if (count > LIMITS.functions) return { kind: 'too-large', functions: count };
    const jumps = headers.entries.some(({ source, start, end }) =>
      /\b(long|set)jmp\b|\bjmp_buf\b/.test(source.slice(start, end)),
    );
    const read: typeof readC = library.language === 'c++' ? readCpp : readC;
    const declared = { ...read(headers, new Linker(headers, new Set(linked))), ...readConstants(headers) };
    const [functions = [], typed] = withGuards(headers, declared.functions, declared.typedCalls ?? []);
    return {
      kind: 'read',
      api: {
        language: library.language,
        includes: includes.map(({ spelling }) => spelling),
        defines: defines === library.features ? [] : defines,
        features: library.features,
        ...declared,
        functions,
        declared: [...declared.declared, ...unreadFunctions(headers)],
        typedCalls: declared.typedCalls && typed,
        namedValues: readNamedValues(headers, new Set(linked)),
        publicMacros: readPublicMacros(headers),
        typeFacts: readTypeFacts(headers),
        jumps,
        unread: [...headers.unread].map(([header, error]) => ({ header, error })),
      },
    };
  } catch (error) {
    if (error instanceof HeaderFailure) return { kind: 'no-header-compiles', error: error.message };
    throw error;
  }
}
