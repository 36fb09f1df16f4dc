// What a variable of a model's program is known to hold, and the argument that this makes for each role.
import { type Api, type ApiRecord, type CType, pointee, sizeOf } from '../../../../program/api.js';
import { LONGEST_LITERAL } from '../../../../program/c-text.js';
import type { BytesRole, Role } from '../../../../program/contract.js';
import { type Arg, NULL, number, type Ref, refTo, text } from '../../../../program/sequence.js';

export interface Scalar {
  readonly bytes: number;
  readonly isReal: boolean;
}

export interface Struct {
  readonly kind: 'struct';
  readonly record: ApiRecord;
  /** The step that constructs it, once it has been used. */
  made?: Ref;
  readonly fields: Map<string, VariableValue>;
  /** The fields that were assigned since a call last saw it. */
  readonly changed: Set<string>;
}

interface BufferValue {
  readonly kind: 'buffer';
  readonly count: number;
  readonly element: Scalar;
  /** Its first elements, or the argument that fills it. */
  content: readonly VariableValue[] | Arg;
}

export type VariableValue =
  | Struct
  | BufferValue
  /** Anything that is an argument as it stands. */
  | { readonly kind: 'plain'; readonly arg: Arg }
  | { readonly kind: 'address'; readonly name: string; readonly of: VariableValue }
  | { readonly kind: 'unset' };

export const plain = (arg: Arg): VariableValue => ({ kind: 'plain', arg });
export const BYTE: Scalar = { bytes: 1, isReal: false };
const LARGEST_BUFFER = 1 << 17;

/** The size of a number's type, from its spelling. Any pointer counts as eight bytes. */
export function scalarOf(api: Api, spelling: string): Scalar | undefined {
  const name = spelling.replace(/\b(const|volatile|static)\b/g, '').trim();
  const bits = /^u?int(\d+)_t$/.exec(name)?.[1];
  const sizes = [
    [/\*|\b(long|double|s?size_t)\b/, 8],
    [/\bchar\b/, 1],
    [/\bshort\b/, 2],
    [/\b(int|float|(un)?signed|enum)\b/, 4],
  ] as const;
  const bytes = bits ? Number(bits) / 8 : sizes.find(([pattern]) => pattern.test(name))?.[1];
  if (bytes !== undefined) return { bytes, isReal: /^(float|double)$/.test(name) };
  const target = api.typedefs.find((each) => each.name === name && each.spelling !== name);
  return target && scalarOf(api, target.spelling);
}

/** Little-endian, as the harness lays numbers out. */
function packed(values: readonly number[], { bytes, isReal }: Scalar): string {
  const view = new DataView(new ArrayBuffer(8));
  const one = (value: number): string => {
    if (isReal) view[bytes === 4 ? 'setFloat32' : 'setFloat64'](0, value, true);
    else view.setBigInt64(0, BigInt(Math.trunc(value)), true);
    return String.fromCharCode(...new Uint8Array(view.buffer, 0, bytes));
  };
  return values.map(one).join('');
}

const itemsOf = ({ content }: BufferValue): Arg[] | undefined =>
  'kind' in content ? undefined : content.flatMap((each) => (each.kind === 'plain' ? [each.arg] : []));

function bytesFor(
  { style, least = 0 }: BytesRole,
  value: VariableValue,
  valueOf: (arg: Arg) => number | undefined,
): Arg | undefined {
  if (value.kind === 'plain') return value.arg.kind === 'text' ? text(value.arg.text.padEnd(least, '\0')) : value.arg;
  if (value.kind !== 'buffer') return undefined;
  if ('kind' in value.content) return value.content;
  const size = Math.max(least, value.count * value.element.bytes);
  const given = packed(itemsOf(value)?.map((each) => valueOf(each) ?? 0) ?? [], value.element);
  if (style !== 'data') return text(given.replace(/\0[^]*/, ''));
  if (size <= LONGEST_LITERAL && given !== '') return text(given.padEnd(size, '\0'));
  return /^\0*$/.test(given) ? { kind: 'space', size } : undefined;
}

function cellFor(type: CType, value: VariableValue): Arg | undefined {
  const held = value.kind === 'address' ? value.of : undefined;
  const blank = pointee(type)?.kind === 'pointer' ? NULL : number(0);
  if (value.kind === 'buffer' || held?.kind === 'unset') return { kind: 'cell', initial: blank };
  if (held?.kind !== 'plain' || held.arg.kind === 'text') return undefined;
  return { kind: 'cell', initial: held.arg.kind === 'number' && blank === NULL ? NULL : held.arg };
}

/** Structs are not handled here, since they need steps of their own. */
export function argumentFor(
  role: Role,
  type: CType,
  value: VariableValue,
  valueOf: (arg: Arg) => number | undefined,
): Arg | undefined {
  const given = value.kind === 'plain' ? value.arg : undefined;
  if (given && type.kind === 'pointer' && (given.kind === 'null' || valueOf(given) === 0)) return NULL;
  if (value.kind === 'buffer' && value.count * value.element.bytes > LARGEST_BUFFER) return undefined;
  switch (role.kind) {
    case 'bytes':
      return given?.kind === 'text' && given.text.length > LONGEST_LITERAL ? undefined : bytesFor(role, value, valueOf);
    case 'output': {
      const bytes = value.kind === 'buffer' ? value.count * value.element.bytes : value.kind === 'address' ? 8 : 0;
      const size = Math.floor(bytes / sizeOf(pointee(type) ?? type));
      return size > 0 ? { kind: 'space', size: Math.max(size, role.size ?? 1) } : undefined;
    }
    case 'array': {
      const items = value.kind === 'buffer' ? itemsOf(value) : undefined;
      const length = Math.max(value.kind === 'buffer' ? value.count : 0, role.size ?? 1);
      return items?.some(({ kind }) => kind === 'ref') === false && length <= 64
        ? { kind: 'array', items: Array.from({ length }, (_, index) => items[index] ?? number(0)) }
        : undefined;
    }
    case 'object': {
      const target = value.kind === 'address' && value.of.kind === 'plain' ? value.of.arg : given;
      return role.indirect ? cellFor(type, value) : target?.kind === 'ref' ? refTo(target.ref) : undefined;
    }
    case 'callback':
    case 'context':
      return undefined;
    default:
      if (type.kind === 'pointer') return cellFor(type, value);
      if (given?.kind !== 'number') return given?.kind === 'text' ? undefined : given;
      return number(
        type.kind === 'int'
          ? Math.trunc(given.value)
          : type.kind === 'float' && type.bytes === 4
            ? Math.fround(given.value)
            : given.value,
      );
  }
}
