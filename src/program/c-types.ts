import type { CType, PointerType } from './api.js';

export const PLAIN = { typedefs: [], isConst: false };
export const VOID: CType = { ...PLAIN, kind: 'void', spelling: 'void' };
export const INT: CType = { ...PLAIN, kind: 'int', spelling: 'int', base: 'int', bytes: 4, signed: true };
export const LONG: CType = { ...PLAIN, kind: 'int', spelling: 'long', base: 'long', bytes: 8, signed: true };
export const SIZE: CType = {
  ...PLAIN,
  kind: 'int',
  spelling: 'size_t',
  base: 'unsigned long',
  bytes: 8,
  signed: false,
};
export const CHAR: CType = { ...PLAIN, kind: 'int', spelling: 'char', base: 'char', bytes: 1, signed: true };
export const BOOL: CType = { ...PLAIN, kind: 'int', spelling: 'bool', base: '_Bool', bytes: 1, signed: false };
export const DOUBLE: CType = { ...PLAIN, kind: 'float', spelling: 'double', bytes: 8 };

export const pointerTo = (to: CType, isConst = false): PointerType => ({
  ...PLAIN,
  kind: 'pointer',
  spelling: to.spelling.endsWith('*')
    ? `${to.spelling}${isConst ? 'const ' : ''}*`
    : `${isConst ? 'const ' : ''}${to.spelling} *`,
  to: { ...to, isConst },
});
