// A pipe hands a stream its input in pieces, and keeps all that comes out. These are its operations, which
// runtime/suite/holdfast_data.h defines. The steps from LOOP to a NEXT or AGAIN run again for as long as that gives 1.
import { type Api, type ApiFunction, type CType, isData, pointee } from './api.js';
import { CHAR, INT, LONG, pointerTo, SIZE, VOID } from './c-types.js';
import type { Role } from './contract.js';
import type { Step } from './sequence.js';

export const PIPE = {
  open: 'test_pipe',
  edit: 'test_edit',
  attach: 'test_attach',
  loop: 'test_loop',
  piece: 'test_piece',
  pieceText: 'test_piece_text',
  pieceByte: 'test_piece_byte',
  pieceSize: 'test_piece_size',
  room: 'test_room',
  took: 'test_took',
  left: 'test_left',
  wrote: 'test_wrote',
  wroteText: 'test_wrote_text',
  look: 'test_look',
  gave: 'test_gave',
  next: 'test_next',
  again: 'test_again',
  pause: 'test_pause',
  output: 'test_output',
  outputSize: 'test_output_size',
  inputTaken: 'test_input_taken',
  events: 'test_events',
  hasStopped: 'test_has_stopped',
  lastStatus: 'test_last_status',
} as const;

/** The most bytes that a pipe can keep, and hand out as one piece. */
export const PIPE_ROOM = 1 << 18;

type PipeHelper = Pick<ApiFunction, 'name' | 'params' | 'result' | 'pattern'> & { readonly kind: 'helper' };

const NAMES: ReadonlySet<string> = new Set(Object.values(PIPE));
const BYTE_CONTAINER =
  /^(std::optional<)?std::(string|string_view|vector<(char|unsigned char|(std::)?uint8_t|std::byte)>) ?>?$/;

export const isOptional = (type: string): boolean => type.startsWith('std::optional<');

/** The operation that keeps the contents of a standard container of bytes, and gives whether there were any. */
export const wroteAllOf = (type: string): string => `${PIPE.wrote}(${type})`;
/** The operations that give the address and the size of such a container's bytes. */
export const bytesOf = (type: string): string => `test_bytes(${type})`;
export const sizeOfAll = (type: string): string => `test_size(${type})`;
export const isPipeOperation = (name: string): boolean => NAMES.has(name) || /^test_(wrote|bytes|size)\(/.test(name);
export const usesPipes = (steps: readonly Step[]): boolean => steps.some(({ op }) => op === PIPE.open);
export const endsLoop = (name: string): boolean => name === PIPE.next || name === PIPE.again;
/** It only shows the current piece, so a test writes it where its value is used. */
export const showsPiece = (name: string): boolean => name.startsWith(PIPE.piece) && NAMES.has(name);

export function pipeHelpers({ functions, records, cpp }: Api): PipeHelper[] {
  const types = [...functions.flatMap(({ params }) => params), ...records.flatMap(({ fields = [] }) => fields)];
  if (!types.some(({ type }) => isData(type))) return [];
  const [bytes, text] = [pointerTo(VOID, true), pointerTo(CHAR, true)];
  const helper = (name: string, result: CType, params: Record<string, CType> = {}): PipeHelper => ({
    kind: 'helper',
    name,
    result,
    params: Object.entries(name === PIPE.open ? params : { pipe: INT, ...params }).map(([each, type]) => ({
      name: each,
      type,
    })),
  });
  const range = { status: LONG, least: LONG, most: LONG };
  const containers = new Map(
    (cpp?.helpers ?? []).flatMap(({ params: [self] }) => {
      const held = self?.type.cpp?.passing === 'reference' ? pointee(self.type) : undefined;
      return self && held?.kind === 'record' && held.isConst && BYTE_CONTAINER.test(held.name)
        ? [[held.name, self.type] as const]
        : [];
    }),
  );
  return [
    helper(PIPE.open, INT, { input: bytes, size: SIZE, first: SIZE, second: SIZE, room: SIZE }),
    helper(PIPE.edit, VOID, { at: SIZE, removed: SIZE, inserted: bytes, size: SIZE }),
    { ...helper(PIPE.loop, VOID), pattern: '(void)$0' },
    helper(PIPE.piece, bytes),
    helper(PIPE.pieceText, text),
    helper(PIPE.pieceByte, INT),
    helper(PIPE.pieceSize, SIZE),
    helper(PIPE.room, pointerTo(VOID)),
    ...[PIPE.took, PIPE.left, PIPE.gave].map((name) => helper(name, VOID, { number: LONG })),
    helper(PIPE.wrote, INT, { bytes, count: LONG }),
    helper(PIPE.wroteText, INT, { text: bytes }),
    ...[...containers].map(([name, type]) => ({
      ...helper(wroteAllOf(name), INT, { bytes: type }),
      pattern: isOptional(name)
        ? `($1.has_value() && (${PIPE.wrote}($0, $1.value().data(), static_cast<long>($1.value().size())), true))`
        : `(${PIPE.wrote}($0, $1.data(), static_cast<long>($1.size())), !$1.empty())`,
    })),
    ...[...containers]
      .filter(([name]) => !isOptional(name))
      .flatMap(([name, type]): PipeHelper[] =>
        [
          { name: bytesOf(name), result: bytes, pattern: 'static_cast<const void *>($0.data())' },
          { name: sizeOfAll(name), result: SIZE, pattern: '$0.size()' },
        ].map((each) => ({ ...each, kind: 'helper', params: [{ name: 'bytes', type }] })),
      ),
    helper(PIPE.next, INT, range),
    helper(PIPE.again, INT, range),
    helper(PIPE.look, VOID, range),
    helper(PIPE.pause, VOID),
    helper(PIPE.attach, VOID),
    helper(PIPE.output, bytes),
    helper(PIPE.hasStopped, INT),
    ...[PIPE.outputSize, PIPE.inputTaken, PIPE.events, PIPE.lastStatus].map((name) => helper(name, LONG)),
  ];
}

/** What a stream reports as written is no `length`, since it may be an error code, which the pipe ignores. */
export function pipeRoles({ params }: Pick<PipeHelper, 'params'>): Role[] {
  return params.map(({ name, type }, index): Role => {
    const held = pointee(type);
    if (held?.kind === 'record') return { kind: 'object', type: held.name, effect: 'uses' };
    if (held) return { kind: 'bytes', style: 'data', samples: [] };
    return name === 'size'
      ? { kind: 'length', of: index - 1 }
      : { kind: 'number', style: 'any', constants: [], combines: false, samples: [] };
  });
}
