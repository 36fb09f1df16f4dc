// Reads a function's attributes from its declarations as the compiler prints them, so that macros hide none.
import { argumentsAt } from '../../program/c-source.js';
import type { ParamFacts, StatedBuffer } from '../../program/code-facts.js';
import { TypeKind } from '../kinds.js';
import type { Cursor, Libclang } from '../libclang.js';
import type { StatedBufferReader } from './stated-buffers.js';
import { hasObject } from './term-reader.js';

export interface FunctionAttributes {
  /** For each parameter, a method's object first. */
  readonly nullability: readonly ParamFacts['nullability'][];
  /** By the same positions. */
  readonly buffers: ReadonlyMap<number, StatedBuffer>;
  readonly allocates: boolean;
}

const attribute = (name: string): RegExp => new RegExp(`(?:__attribute__\\(\\(|\\[\\[(?:gnu::)?)${name}\\b`, 'g');

/** Only a qualifier of the outermost pointer is about the argument itself. */
const qualifier = (name: string): RegExp => new RegExp(`\\b${name}\\b[^*(]*($|\\)\\s*\\(|__attribute__)`);

export function neverReturns(clang: Libclang, cursor: Cursor): boolean {
  const printed = [cursor, clang.firstDeclaration(cursor)].map((each) => clang.printed(each));
  return /\b_?noreturn\b/i.test([clang.spelling(clang.typeOf(cursor)), ...printed].join());
}

function listedAsNonNull(printed: string): (position: number) => boolean {
  const lists = [...printed.matchAll(attribute('nonnull'))].map(({ 0: opening, index }) =>
    printed[index + opening.length] === '(' ? (argumentsAt(printed, index + opening.length)?.args ?? []) : [],
  );
  // An empty list stands for every pointer. The attribute counts from 1, and counts a method's object.
  return (position) => lists.some((list) => list.length === 0 || list.includes(String(position + 1)));
}

export function attributesOf(clang: Libclang, cursor: Cursor, reader: StatedBufferReader): FunctionAttributes {
  const declarations = [cursor, clang.firstDeclaration(cursor)];
  const self = hasObject(clang, cursor) ? [undefined] : [];
  const said = declarations.map((each) => {
    const params = clang.parameters(each).map((param) => clang.printed(param));
    return { params, own: params.reduce((text, param) => text.replace(param, ''), clang.printed(each)) };
  });
  const nullability = clang.parameters(cursor).map((param, at): ParamFacts['nullability'] => {
    const texts = said.map(({ params }) => params[at] ?? '');
    if (texts.some((text) => qualifier('_Nullable').test(text))) return 'allowed';
    const isPointer = clang.canonical(clang.typeOf(param)).kind >= TypeKind.pointer;
    const isMarked = (text: string): boolean =>
      [qualifier('_Nonnull'), attribute('nonnull'), /\[[\w ]*\bstatic\b/].some((pattern) => pattern.test(text));
    return texts.some(isMarked) || (isPointer && said.some(({ own }) => listedAsNonNull(own)(at + self.length)))
      ? 'never'
      : undefined;
  });
  return {
    nullability: [...self, ...nullability],
    buffers: reader.read(cursor, self.length),
    allocates: said.some(({ own }) => attribute('(?:malloc|alloc_size)').test(own)),
  };
}
