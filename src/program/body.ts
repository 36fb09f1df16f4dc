// The functions that a library's text defines, whether or not a compiler ever makes code of them.
import type { Place } from './api.js';

/** Both count from 1, and a column is a byte. */
export type Point = readonly [line: number, column: number];

/** Text of which the compiler makes code as a whole or not at all. */
export interface Block {
  readonly from: Point;
  /** Just past its end. */
  readonly to: Point;
  /** The lines that hold code in this build. */
  readonly lines: readonly number[];
  /** The line of each condition, which has two branches. Those of an inner block are left to that. */
  readonly conditions: readonly number[];
}

export interface Body extends Place {
  /** Unique among the library's bodies. */
  readonly key: string;
  /** With its namespaces and classes. */
  readonly name: string;
  readonly ownName: string;
  /** Where it is first declared. */
  readonly declared: Place;
  /** It is a template, or stands in one. */
  readonly isTemplate: boolean;
  /** A macro writes it, so its place is that of the macro's use, and llvm-cov's is in the macro's definition. */
  readonly isFromMacro: boolean;
  readonly isInSystemHeader: boolean;
  /** The whole definition, and then each lambda and each arm of an `if constexpr` in it. */
  readonly blocks: readonly [Block, ...Block[]];
}

const compare = (a: Point, b: Point): number => a[0] - b[0] || a[1] - b[1];

export const holds = ({ from, to }: Pick<Block, 'from' | 'to'>, point: Point): boolean =>
  compare(from, point) <= 0 && compare(point, to) < 0;
