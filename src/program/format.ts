// The formats that a printf-like function is given, which must agree with the arguments after them.

export type Conversion = 'int' | 'text' | 'real';

/** What follows the format, when a printf-like function is given arguments. */
export const FORMATTED: readonly Conversion[] = ['int', 'text', 'real'];

export const DIRECTIVES: Readonly<Record<Conversion, readonly [string, ...string[]]>> = {
  int: ['%d', '%i', '%5d', '%-4d', '%03d', '%+d', '% d', '%.3d', '%x', '%#x', '%X', '%o', '%u'],
  text: ['%s', '%8s', '%-8s', '%.2s'],
  real: ['%f', '%.2f', '%8.3f', '%e', '%g', '%+.0f', '%#g', '%E'],
};

export function isFormatFor(text: string, conversions: readonly Conversion[]): boolean {
  const found = text.match(/%[^A-Za-z]*[A-Za-z]?/g) ?? [];
  return (
    found.length === conversions.length &&
    conversions.every((kind, index) => DIRECTIVES[kind].includes(found[index] ?? ''))
  );
}
