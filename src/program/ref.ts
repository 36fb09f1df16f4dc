/** A value that an earlier step made: its result, or what it left in the argument at `arg`. */
export interface Ref {
  readonly step: number;
  readonly arg?: number;
}
