// libclang runs in a process of its own: it can crash, and its memory goes back when the process ends.
import { json } from 'node:stream/consumers';
import type { Api } from '../../program/api.js';
import { LIMITS } from '../../program/limits.js';
import type { Library } from '../../build/library.js';
import type { Toolchain } from '../../system/toolchain.js';
import { readCallForms } from './call-forms.js';
import { readConstants } from './constants.js';
import { readCpp } from './cpp/read.js';
import { unreadFunctions } from './declared.js';
import { readFunctions } from './functions.js';
import { withGuards } from './guards.js';
import { HeaderFailure, HeaderSet } from './header-set.js';
import { CursorKind, Libclang } from '../libclang.js';
import { Linker } from './linker.js';
import { readNamedValues, readPublicMacros } from './named-values.js';
import { readRecords } from './records.js';
import { readTypeFacts } from './type-facts.js';
import { typedCalls } from './retyped.js';

export interface Question {
  readonly library: Library;
  readonly toolchain: Toolchain;
  readonly linked: readonly string[];
}

export type Answer = { readonly api: Api } | { readonly error: string } | { readonly functions: number };

function readC(headers: HeaderSet, linker: Linker): ReturnType<typeof readCpp> & Pick<Api, 'typedCalls'> {
  const types = readRecords(headers);
  const read = readFunctions(headers, linker, types.records);
  return { ...read, ...types, typedCalls: typedCalls(read.functions, readCallForms(headers, read.functions)) };
}

function answer({ library, toolchain, linked }: Question): Answer {
  try {
    const headers = new HeaderSet(new Libclang(toolchain.libclang), library, toolchain.resourceDir);
    const { includes, defines, identifiers } = headers;
    const count = headers.entries.filter(({ cursor }) => cursor.kind === CursorKind.function).length;
    if (count > LIMITS.functions) return { functions: count };
    const jumps = headers.entries.some(({ source, start, end }) =>
      /\b(long|set)jmp\b|\bjmp_buf\b/.test(source.slice(start, end)),
    );
    const read: typeof readC = library.language === 'c++' ? readCpp : readC;
    const declared = { ...read(headers, new Linker(headers, new Set(linked))), ...readConstants(headers) };
    const [functions = [], typed] = withGuards(headers, declared.functions, declared.typedCalls ?? []);
    return {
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
        identifiers,
        jumps,
        unread: [...headers.unread].map(([header, error]) => ({ header, error })),
      },
    };
  } catch (error) {
    if (error instanceof HeaderFailure) return { error: error.message };
    throw error;
  }
}

process.stdout.write(JSON.stringify(answer((await json(process.stdin)) as Question)));
