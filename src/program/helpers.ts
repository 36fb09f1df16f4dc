// The operations that the C library and the suite's own headers provide.
import { type Api, type ApiFunction, type CType, pointee } from './api.js';
import { CHAR, INT, pointerTo, SIZE, VOID } from './c-types.js';
import { scriptsFor } from './callback.js';
import { named } from './lexicon-names.js';
import { pipeHelpers, usesPipes } from './pipes.js';
import type { Script, Step } from './sequence.js';

export const FREE = 'free';
export const TEXT_LENGTH = 'strlen';
export const WRITE_FILE = 'test_write_file';
export const READ_FILE = 'test_read_file';
export const HASH_FILE = 'test_hash_file';
export const OPEN_FILE = 'test_open_file';
/** Sets the bytes that `feed` callbacks hand to the library. */
export const SUPPLY = 'test_supply';
/** Makes an item that the library may free. It is also the name of the type of such items. */
export const HEAP_COPY = 'test_heap_copy';
/** Gives what callbacks were passed since it was last called. */
export const TAKE_LOG = 'test_take_log';
export const FAIL_ALLOCATION = 'test_fail_allocation';

export const givesAllocator = ({ args }: Step): boolean =>
  args.some((arg) => arg.kind === 'callback' && arg.script === 'allocate');

/**
 * Whether the steps keep state outside the library, such as a failing allocation or a file offset, so that equal calls
 * may differ.
 */
export const isRigged = (steps: readonly Step[]): boolean =>
  steps.some(
    ({ op, args }) =>
      op === FAIL_ALLOCATION ||
      op === OPEN_FILE ||
      // Each pipe has input of its own for the callbacks.
      (args.some((arg) => arg.kind === 'callback' && arg.script === 'feed') && !usesPipes(steps)),
  );

/** An operation that is not the library's. */
export type Helper = Pick<ApiFunction, 'name' | 'params' | 'result' | 'pattern'> & {
  readonly kind: 'helper';
  readonly form?: ApiFunction['form'];
};

const helper = (name: string, result: CType, params: Record<string, CType>): Helper => ({
  kind: 'helper',
  name,
  result,
  params: Object.entries(params).map(([each, type]) => ({ name: each, type })),
});

export function helpersOf(api: Api): Helper[] {
  const path = pointerTo(CHAR, true);
  const bytes = { contents: pointerTo(VOID, true), size: SIZE };
  const params = api.functions.flatMap((each) => each.params);
  const stream = params.find(({ type }) => pointee(type)?.spelling === 'FILE')?.type;
  const scripts = new Set<Script>(
    [...params, ...api.records.flatMap(({ fields = [] }) => fields)].flatMap((param) => scriptsFor(param, api)),
  );
  const takesItems = params.map(({ type }) => pointee(type)).some((to) => to?.kind === 'void' && !to.isConst);
  const takesDescriptor = params.some(({ name, type }) => type.kind === 'int' && named('descriptor', name));
  return [
    helper(FREE, VOID, { memory: pointerTo(VOID) }),
    helper(TEXT_LENGTH, SIZE, { text: path }),
    helper(WRITE_FILE, VOID, { path, ...bytes }),
    helper(READ_FILE, path, { path }),
    helper(HASH_FILE, INT, { path }),
    ...(stream ? [helper('fopen', stream, { path, mode: path }), helper('fclose', VOID, { file: stream })] : []),
    ...(takesItems ? [helper(HEAP_COPY, pointerTo(VOID), { text: path })] : []),
    ...(takesDescriptor ? [helper(OPEN_FILE, INT, { path })] : []),
    ...(scripts.has('feed') ? [helper(SUPPLY, VOID, bytes)] : []),
    ...(scripts.has('zero') || scripts.has('one') ? [helper(TAKE_LOG, path, {})] : []),
    ...(scripts.has('allocate') ? [helper(FAIL_ALLOCATION, VOID, { nth: INT })] : []),
    ...pipeHelpers(api),
    ...(api.cpp?.helpers ?? []).map(
      ({ name, params: own, result, pattern, form }): Helper => ({
        kind: 'helper',
        name,
        params: own,
        result,
        pattern,
        form,
      }),
    ),
  ].filter(({ name }) => !api.functions.some((each) => each.name === name));
}
