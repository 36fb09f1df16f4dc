// Two harnesses that make the same calls, one against each version. The compiler decides which old calls still build.
import { commonApi, oldCalls, withoutFunctions } from '../../search/aim/common-api.js';
import type { Api } from '../../program/api.js';
import { constantValues } from '../../program/api-spec.js';
import type { Library } from '../../build/library.js';
import { buildHarness, type Harness } from '../../exec/harness/build.js';
import type { Machine } from '../../system/machine.js';

export interface LibraryVersion {
  readonly library: Library;
  readonly api: Api;
}

export interface HarnessPair {
  /** What a program can use against both. */
  readonly api: Api;
  readonly base: Harness;
  readonly head: Harness;
  /** The functions of the older version to which a call does not build against the newer. */
  readonly gone: readonly string[];
}

/** The newer version's values of the constants and strings that the sequences name. */
function rebound(base: Api, head: Api): Harness['rebound'] {
  const strings = base.strings.map(({ name, value }): [string, string] => [
    value,
    head.strings.find((each) => each.name === name)?.value ?? value,
  ]);
  return { constants: constantValues(head), strings: new Map(strings) };
}

export async function pairOf(machine: Machine, base: LibraryVersion, head: LibraryVersion): Promise<HarnessPair> {
  const calls = oldCalls(base.api, head.api);
  const { includes, defines, identifiers, cpp } = head.api;
  // C would declare such a function implicitly.
  const declared = new Set(identifiers);
  const undeclared = calls.cpp
    ? []
    : calls.functions
        .map(({ name }) => name)
        .filter((name) => base.api.identifiers.includes(name) && !declared.has(name));
  const older = await buildHarness(machine, base.library, calls);
  const newer = await buildHarness(machine, head.library, {
    ...withoutFunctions(calls, undeclared),
    ...{ includes, defines },
    cpp: calls.cpp && { ...calls.cpp, exceptions: cpp?.exceptions ?? [] },
  });
  const [before, after] = [new Set(older.thunks), new Set(newer.thunks)];
  const gone = calls.functions
    .map(({ name }) => name)
    .filter((name) => undeclared.includes(name) || (before.has(name) && !after.has(name)));
  const headers = head.library.headers.map(({ spelling }) => spelling);
  return {
    api: commonApi(withoutFunctions(calls, gone), head.api, headers),
    base: { ...older, readsLongTexts: true },
    head: { ...newer, readsLongTexts: true, rebound: rebound(base.api, head.api) },
    gone,
  };
}
