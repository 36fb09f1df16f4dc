/** A number as it is written. It serves as an argument and as an expression alike. */
export interface Numeral {
  readonly kind: 'number';
  readonly value: number;
  /** In decimal, for an integer past 2^53. `value` is then only the nearest double. */
  readonly exact?: string;
}
