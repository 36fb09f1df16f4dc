// The values of libclang's enums CXCursorKind and CXTypeKind (clang-c/Index.h), as far as they are used.

export const CursorKind = {
  // Declarations. Some versions of libclang report an `extern "C"` block as unexposed.
  ...{ unexposed: 1, struct: 2, union: 3, class: 4, enum: 5, field: 6, enumConstant: 7, function: 8, variable: 9 },
  ...{ parameter: 10, typedef: 20, method: 21, namespace: 22, linkage: 23, constructor: 24, destructor: 25 },
  ...{ conversion: 26, typeParameter: 27, valueParameter: 28, templateParameter: 29, functionTemplate: 30 },
  ...{ classTemplate: 31, partialSpecialisation: 32, alias: 36, friend: 603 },
  // References
  ...{ typeReference: 43, base: 44, templateReference: 45, memberReference: 47, overloadedReference: 49 },
  // Expressions
  ...{ implicit: 100, nameUse: 101, memberUse: 102, call: 103, integer: 106, real: 107, string: 109, character: 110 },
  ...{ brackets: 111, unary: 112, binary: 114, compoundAssignment: 115, conditional: 116, cast: 117 },
  ...{ staticCast: 124, reinterpretCast: 126, boolean: 130, sizeOf: 136, lambda: 144, initialiserList: 119 },
  ...{ subscript: 113, gnuNull: 123, constCast: 127, functionalCast: 128, nullptr: 131, this: 132, throw: 133 },
  // Statements
  ...{ label: 201, block: 202, case: 203, default: 204, if: 205, switch: 206, while: 207, do: 208, for: 209 },
  ...{ continue: 212, break: 213, catch: 223, try: 224, rangeFor: 225, emptyStatement: 230 },
  ...{ goto: 210, return: 214 },
  // Attributes and the preprocessor
  ...{ final: 404, macro: 501, include: 503 },
};

export const CLASSES = [
  CursorKind.struct,
  CursorKind.union,
  CursorKind.class,
  CursorKind.classTemplate,
  CursorKind.partialSpecialisation,
];
export const TEMPLATES = [CursorKind.functionTemplate, CursorKind.classTemplate, CursorKind.partialSpecialisation];
/** What a caller can name. A template is one of these too, by `kindOf`. */
export const CALLABLES = [CursorKind.function, CursorKind.method, CursorKind.constructor, CursorKind.conversion];
export const FUNCTIONS = [...CALLABLES, CursorKind.destructor, CursorKind.functionTemplate];
export const EXTERN_BLOCKS = [CursorKind.linkage, CursorKind.unexposed];
export const LOOPS = [CursorKind.while, CursorKind.do, CursorKind.for, CursorKind.rangeFor];

export const TypeKind = {
  ...{ invalid: 0, void: 2, bool: 3, firstUnsigned: 4, firstSigned: 13, lastSigned: 19, float: 21, double: 22 },
  ...{ pointer: 101, reference: 103, rvalue: 104, record: 105, enum: 106, typedef: 107 },
  ...{ unprototyped: 110, prototype: 111, fixedArray: 112, openArray: 114, variableArray: 115, elaborated: 119 },
};

export const ARRAYS = [TypeKind.fixedArray, TypeKind.openArray, TypeKind.variableArray];
