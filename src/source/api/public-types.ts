import { type CType, isByte, isChar, type PointerType } from '../../program/api.js';
import { pointerTo } from '../../program/c-types.js';
import type { HeaderSet } from './header-set.js';
import { isUntyped } from './hidden-types.js';
import { readRecords } from './records.js';

const STANDARD = /^(u?int(8|16|32|64|ptr|max)_t|s?size_t|ptrdiff_t|wchar_t|time_t|off_t)$/;

/** Equal for types that a callee cannot tell apart. */
export function shapeOf(type: CType): string {
  if (type.kind === 'int' || type.kind === 'float') return `${type.kind}${type.bytes}`;
  if (type.kind === 'record') return type.name;
  if (type.kind !== 'pointer') return type.kind;
  if (type.to.kind === 'void' && !isUntyped(type)) return type.typedefs.at(-1) ?? type.to.spelling;
  return `${shapeOf(type.to)}${type.length ? `[${type.length}]` : '*'}`;
}

/** A pointer that keeps its target's `const`, and the length of the array that it came from. */
export const pointerFrom = (to: CType, length?: number): PointerType => ({
  ...pointerTo(to, to.isConst),
  ...(length ? { length } : {}),
});

/** Writes types from a project's own files with the names that its public headers give them. */
export class PublicTypes {
  private readonly records: ReadonlyMap<string, string>;
  private readonly typedefs: ReadonlySet<string>;

  constructor(headers: HeaderSet) {
    const { records, typedefs } = readRecords(headers);
    this.records = new Map(records.map(({ name, spelling }) => [name, spelling]));
    this.typedefs = new Set([
      ...typedefs.map(({ name }) => name),
      ...headers.identifiers.filter((name) => STANDARD.test(name)),
    ]);
  }

  /** Undefined for a private type, a callback, plain memory or a buffer of bytes. */
  spell(type: CType): CType | undefined {
    const typedefs = type.typedefs.filter((name) => this.typedefs.has(name));
    const named = <T extends CType>(bare: T, spelling: string | undefined): T | undefined => {
      const name = typedefs[0] ?? spelling;
      return name === undefined ? undefined : { ...bare, typedefs, spelling: name };
    };
    if (type.kind === 'int') return named(type, type.base);
    if (type.kind === 'float') return named(type, type.bytes === 4 ? 'float' : 'double');
    if (type.kind === 'record')
      return this.records.has(type.name) ? named(type, this.records.get(type.name)) : undefined;
    if (type.kind !== 'pointer') return undefined;
    if (type.to.kind === 'void') {
      const alias = type.to.typedefs.find((name) => this.typedefs.has(name));
      return isUntyped(type) ? undefined : named(type, alias && `${alias} *`);
    }
    const to = isByte(type.to) && (type.length || !isChar(type.to)) ? undefined : this.spell(type.to);
    const pointer = to && { ...pointerFrom(to, type.length), isConst: type.isConst };
    return pointer && named(pointer, pointer.spelling);
  }
}
