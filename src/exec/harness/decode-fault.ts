// What runtime/fault.c writes of a crash:
//
//   u32 site, u8 kind, u8 access, u8 owner, u8 step that freed the block, u8 whether there is a block, u16 its slot,
//   u32 its size, i64 reach, then a failed assertion and its function, each ended by a zero
import { FAULT_KINDS, type Fault, type FaultyMemory } from '../../program/fault.js';
import type { Ref } from '../../program/ref.js';

const Access = { unknown: 0, write: 2 };
const OWNERS = [undefined, 'caller', 'library'] as const;
const NO_STEP = 0xff;
const NO_SLOT = 0xffff;
const TEXTS_AT = 23;

/** `ns::Box::at` for the compiler's `T &ns::Box<T>::at(int) [T = int]`. */
function nameIn(signature: string): string {
  let text = signature.replaceAll('(anonymous namespace)::', '');
  for (let last = ''; last !== text; ) [last, text] = [text, text.replace(/(?<!operator<?)<[^<>]*>/g, '')];
  return /((?:\w+::)*(?:operator(?:\(\)|[^(]+)|~?\w+))\(/.exec(text)?.[1] ?? signature;
}

function memoryIn(payload: Buffer, refOf: (slot: number) => Ref): FaultyMemory | undefined {
  const owner = OWNERS[payload.readUInt8(6)];
  if (!owner || payload.readUInt8(8) === 0) return owner && { owner };
  const [freedAt, slot] = [payload.readUInt8(7), payload.readUInt16LE(9)];
  return {
    owner,
    size: payload.readUInt32LE(11),
    reach: Number(payload.readBigInt64LE(15)),
    ...(slot !== NO_SLOT && { ref: refOf(slot) }),
    ...(freedAt !== NO_STEP && { freedAt }),
  };
}

export function decodeFault(payload: Buffer, refOf: (slot: number) => Ref): Fault {
  const [access, memory] = [payload.readUInt8(5), memoryIn(payload, refOf)];
  const [text, signature = ''] = payload.toString('utf8', TEXTS_AT).split('\0');
  return {
    kind: FAULT_KINDS[payload.readUInt8(4)] ?? 'other',
    site: payload.readUInt32LE(0),
    ...(access !== Access.unknown && { isWrite: access === Access.write }),
    ...(memory && { memory }),
    ...(text && { assertion: { text, within: nameIn(signature) } }),
  };
}
