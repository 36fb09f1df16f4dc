// libclang runs in a process of its own: it can crash, and its memory goes back when the process ends.
import { json } from 'node:stream/consumers';
import type { Api } from '../program/api.js';
import type { Library } from '../project/library.js';
import type { Toolchain } from '../system/toolchain.js';
import { readConstants } from './constants.js';
import { readFunctions } from './functions.js';
import { HeaderFailure, HeaderSet } from './header-set.js';
import { Libclang } from './libclang.js';
import { readRecords } from './records.js';

export interface Question {
  readonly library: Library;
  readonly toolchain: Toolchain;
  readonly linked: readonly string[];
}

export type Answer = { readonly api: Api } | { readonly error: string };

function answer({ library, toolchain, linked }: Question): Answer {
  try {
    const headers = new HeaderSet(new Libclang(toolchain.libclang), library, toolchain.resourceDir);
    const { includes, defines, identifiers } = headers;
    const types = readRecords(headers);
    const declared = { ...readFunctions(headers, new Set(linked), types.records), ...types, ...readConstants(headers) };
    return {
      api: {
        language: library.language,
        includes: includes.map(({ spelling }) => spelling),
        defines,
        ...declared,
        identifiers,
      },
    };
  } catch (error) {
    if (error instanceof HeaderFailure) return { error: error.message };
    throw error;
  }
}

process.stdout.write(JSON.stringify(answer((await json(process.stdin)) as Question)));
