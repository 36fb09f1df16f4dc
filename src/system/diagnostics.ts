export interface Diagnostic {
  readonly file: string;
  readonly line: number;
  readonly severity: 'error' | 'warning' | 'note';
  readonly text: string;
}

/** The messages of clang or gcc. A fault inside a macro is followed by notes that lead to its use. */
export function parseDiagnostics(output: string): Diagnostic[] {
  return [...output.matchAll(/^(.+?):(\d+):\d+: (?:fatal )?(error|warning|note): (.*)$/gm)].map(
    ([, file = '', line, severity, text = '']) => ({
      file,
      line: Number(line),
      severity: severity as Diagnostic['severity'],
      text,
    }),
  );
}

const ERROR_FORMS = [
  /^sandbox: it went past its limit.*/m,
  /^.+:\d+:(\d+:)? (fatal )?error: .*/m,
  /^CMake Error.*(\n+ {2}.*){0,3}/m,
  /^.*(undefined (symbol|reference)|ERROR:|\berror:|command not found|: not found).*/m,
  /^.*\*\*\*.*/m,
];

/** The first error in a build's output, in the tool's own words, or else the output's last lines. */
export function firstError(output: string): string {
  const found = ERROR_FORMS.map((form) => form.exec(output)?.[0]).find((text) => text !== undefined);
  return (found ?? output.trim().split('\n').slice(-3).join(' ')).replace(/\s*\n\s*/g, ' ').trim();
}
