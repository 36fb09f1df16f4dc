// The values of a library's constants and the expansions of its macros, as a program that is built against it sees them.
import { buildProgram } from '../../exec/programs/build.js';
import type { Api, NamedValue, Place } from '../../program/api.js';
import { FEATURE_MACROS } from '../../program/c-text.js';
import { extensionOf } from '../../program/language.js';
import { LENIENT } from '../../build/flags.js';
import type { TestSite } from '../../exec/programs/site.js';
import { libraryDefines, libraryIncludes } from '../../exec/harness/thunks.js';
import { firstError } from '../../system/diagnostics.js';
import { JobError } from '../../system/errors.js';
import { packageFile, readText } from '../../system/files.js';

/** One thing that a header declares, of which programs depend on the value. */
export interface HeaderItem extends Place {
  readonly kind: 'enum' | 'constant' | 'macro' | 'type' | 'layout';
  /** Of the constant or the type. */
  readonly name: string;
  /** What has the value, in words. */
  readonly subject: string;
}

/** Its `code` prints the value. That is on one line, so that a compiler's error names the probe. */
type ValueProbe = HeaderItem & { readonly code: string };

export interface BuiltApi {
  readonly api: Api;
  readonly site: TestSite;
}

const show = (expression: string): string => `HOLDFAST_SHOW((${expression}));`;

function codeFor({ name, form }: NamedValue): string {
  const [at, count] = ['holdfast_at', `sizeof(${name}) / sizeof(${name}[0])`];
  if (form === 'array') return `size_t ${at}; for (${at} = 0; ${at} < ${count}; ${at}++) ${show(`${name}[${at}]`)}`;
  // A macro may stand for a call, which must not be made.
  return form === 'macro'
    ? `enum { holdfast_known = __builtin_constant_p((${name})) }; if (holdfast_known) ${show(name)}`
    : show(name);
}

export function probesOf({ constants, namedValues = [], cpp }: Api): ValueProbe[] {
  const members = constants
    .filter(({ form }) => form === 'enum')
    .flatMap(({ members: own, file, line }) =>
      own.map(({ name }): ValueProbe => ({ kind: 'enum', name, subject: name, code: show(name), file, line })),
    );
  const values = namedValues
    .filter(({ name }) => !members.some((each) => each.name === name))
    .map((each): ValueProbe => ({ ...each, kind: 'constant', subject: each.name, code: codeFor(each) }));
  // How a class is laid out is its own affair, but programs name it and its public fields.
  const classes = (cpp?.classes ?? []).flatMap(({ name: owner, file }): ValueProbe[] => {
    const fields = cpp?.helpers.flatMap(({ name, pattern = '' }) =>
      /^\$0\.\w+$/.test(pattern) && name === `${owner}::${pattern.slice(3)}`
        ? [[name, `((${owner} *)0)->${pattern.slice(3)}`]]
        : [],
    );
    return [[owner, `${owner} *`], ...(fields ?? [])].flatMap(([name = '', operand]) =>
      file === undefined
        ? []
        : { kind: 'type', name, subject: name, code: `(void)sizeof(${operand}); printf(" declared");`, file, line: 1 },
    );
  });
  return [...members, ...values, ...classes];
}

/** Each prints what a use of a macro expands to, with the same names for the arguments in every version. */
export function macroProbesOf({ publicMacros = [] }: Api): ValueProbe[] {
  return publicMacros.map(({ name, arity, file, line }): ValueProbe => {
    const args = Array.from({ length: arity ?? 0 }, (_, index) => `$${index + 1}`);
    const subject = arity === undefined ? name : `${name}(${args.join(', ')})`;
    return { kind: 'macro', name, subject, code: `HOLDFAST_SHOW_EXPANSION(${subject});`, file, line };
  });
}

/** These would differ between any two builds. */
const CLOCK = ['__DATE__', '__TIME__', '__TIMESTAMP__'].map((name) => `-D${name}=""`);

function programOf(api: Api, probes: readonly ValueProbe[], unexpanded: readonly string[]): string {
  return [
    ...libraryDefines(api),
    ...FEATURE_MACROS,
    ...libraryIncludes(api),
    readText(packageFile('runtime/show.h')),
    ...unexpanded.map((name) => `#undef ${name}`),
    'int main(void) {',
    '#line 1 "probes"',
    ...probes.map(({ code }) => `{ ${code} } printf("\\n");`),
    '#line 1 "ending"',
    'fflush(stdout); _exit(0); }',
    '',
  ].join('\n');
}

/**
 * Each probe with what it prints. One that does not build, or prints nothing, is left out.
 * The macros in `unexpanded` stay as they are written.
 */
export async function readProbes(
  { site, api }: BuiltApi,
  wanted: readonly ValueProbe[],
  unexpanded: readonly string[] = [],
): Promise<(ValueProbe & { value: string })[]> {
  const [file, flags] = [`probes${extensionOf(api)}`, [...LENIENT, ...CLOCK, '-ferror-limit=0']];
  for (let probes = wanted; probes.length > 0; ) {
    const built = await buildProgram(site, file, { text: programOf(api, probes, unexpanded), flags });
    const result = built.kind === 'built' ? await built.program.run() : built;
    if (result.kind === 'passed') {
      // The library may print as it is loaded.
      const lines = result.stdout.split('\n').slice(-probes.length - 1);
      const values = lines.map((line) => line.trim().replaceAll(site.library.home, ''));
      return probes.map((probe, index) => ({ ...probe, value: values[index] ?? '' })).filter(({ value }) => value);
    }
    const blamed = new Set([...built.output.matchAll(/^probes:(\d+):/gm)].map(([, line]) => Number(line) - 1));
    const rest = probes.filter((_, index) => !blamed.has(index));
    if (rest.length === probes.length)
      throw new JobError(
        `A program that prints the library's constants fails: ${firstError(result.output)}`,
        'Run `holdfast doctor`.',
      );
    probes = rest;
  }
  return [];
}
