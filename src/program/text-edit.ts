// Places in a text, and changes to it.

/** Offsets. The end is the first one outside. */
export interface Range {
  readonly start: number;
  readonly end: number;
}

/** Puts `text` in the place of the range. */
export interface Edit extends Range {
  readonly text: string;
}

export const insertion = (at: number, text: string): Edit => ({ start: at, end: at, text });

export const textOf = (source: string, { start, end }: Range): string => source.slice(start, end);

/** Applies all edits at once. Of edits that overlap, only the first is made. */
export function edited(source: string, edits: readonly Edit[]): string {
  let [result, done] = ['', 0];
  for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start)) {
    if (start < done) continue;
    result += source.slice(done, start) + text;
    done = end;
  }
  return result + source.slice(done);
}

/** Lines count from 1. For many offsets in one text, `lineFinder` is faster. */
export const lineAt = (source: string, offset: number): number => source.slice(0, offset).split('\n').length;

/** Where a line starts. */
export const offsetOf = (source: string, line: number): number =>
  source.split('\n', line - 1).reduce((sum, { length }) => sum + length + 1, 0);
