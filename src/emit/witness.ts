// Prints a witness: one file that shows a fault, and needs only the library.
import { type Api, type Property, pointee } from '../program/api.js';
import { commentText } from '../program/c-text.js';
import type { ApiSpec } from '../program/api-spec.js';
import { propertyIn } from '../program/property.js';
import { refsIn } from '../program/expression.js';
import { PIPE } from '../program/pipes.js';
import { refIn, type Step } from '../program/sequence.js';
import { isPinned, type SequenceTest } from '../program/test-case.js';
import { libraryDefines, libraryIncludes, PROGRAM_HEADERS } from '../exec/harness/thunks.js';
import { plainText } from './code.js';
import { WITNESS } from './dialect.js';
import { REFILL_INCLUDES, refillDialect, refillProgram } from './refill-witness.js';
import type { SuiteTarget } from './suite.js';
import { supportFor } from './support-code.js';
import { fileContext, printBody } from './test-body.js';

/** What a witness prints if it gets to its end. One whose premise fails leaves before that. */
export const PASSED = 'the fault is not present';
const WIDTH = 110;
/** The headers that the support code needs if it has these words. */
const NEEDED_FOR = { jmp_buf: 'setjmp.h', O_RDWR: 'fcntl.h' };

/** The numbers that a stream shows count only among its events. Where those are not compared, nothing need ask for them. */
function withoutIdleLooks(spec: ApiSpec, test: SequenceTest): SequenceTest {
  const { steps } = test.sequence;
  if (steps.some(({ op }) => op === PIPE.events)) return test;
  const sourcesOf = (own: readonly Step[]): number[] =>
    own.flatMap(({ args }) => args.flatMap((arg) => refIn(arg)?.step ?? []));
  const [told, rest] = [steps.filter(({ op }) => op === PIPE.gave), steps.filter(({ op }) => op !== PIPE.gave)];
  const asserted = test.invariants.flatMap((each) =>
    isPinned(each) ? [each.ref?.step] : [each.step, ...refsIn(each.given, each.holds).map(({ step }) => step)],
  );
  const [shown, needed] = [sourcesOf(told), [...sourcesOf(rest), ...asserted]];
  const onlyReads = ({ op }: Step): boolean =>
    spec
      .get(op)
      .params.slice(0, 1)
      .every(({ type }) => pointee(type)?.isConst);
  const isIdle = (step: Step): boolean => shown.includes(step.id) && !needed.includes(step.id) && onlyReads(step);
  return { ...test, sequence: { ...test.sequence, steps: rest.filter((step) => !isIdle(step)) } };
}

export function wrap(text: string, width: number): string[] {
  return text.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S+`, 'g')) ?? [];
}

export function witnessOpening(
  api: Api,
  heading: readonly string[],
  includes: readonly string[] = [],
  property?: Property,
): string[] {
  return [
    '/*',
    ...heading.flatMap((paragraph) => wrap(commentText(paragraph), WIDTH)).map((line) => ` * ${line}`),
    ' */',
    ...libraryDefines({ ...api, defines: [...new Set([...api.defines, ...(api.features ?? [])])] }),
    ...PROGRAM_HEADERS.map((header) => `#include <${header}>`),
    ...includes,
    '',
    ...libraryIncludes(api, property),
    '',
  ];
}

/** One file that ends with a non-zero status where the fault is present. `heading` opens it as a comment. With `isAbrupt`, it leaves before leaks are looked for. */
export function printWitness(
  spec: ApiSpec,
  library: SuiteTarget,
  test: SequenceTest,
  heading: readonly string[],
  secondsAllowed?: number,
  isAbrupt = false,
): string {
  const context = fileContext(spec, library);
  const alarm = secondsAllowed === undefined ? [] : [`alarm(${secondsAllowed});`];
  const dialect = test.refills ? refillDialect(test.refills === 'stack') : WITNESS;
  const lines = printBody(context, withoutIdleLooks(spec, test), dialect, alarm).map(plainText);
  const ending = [`puts("${PASSED}");`, ...(isAbrupt ? ['fflush(stdout);', '_exit(0);'] : ['return 0;'])];
  const body = [...lines, ...(test.refills ? [] : ending)].map((line) => line && `    ${line}`);
  const main = test.refills ? refillProgram(spec.api.language, body, PASSED) : ['int main(void) {', ...body, '}', ''];
  const code = [...context.callbacks.lines(), ...main];
  const support = supportFor(code.join('\n'));
  const includes = Object.entries(NEEDED_FOR).flatMap(([word, header]) =>
    support.join().includes(word) ? [`#include <${header}>`] : [],
  );
  if (test.refills) includes.push(...REFILL_INCLUDES);
  return [
    ...witnessOpening(spec.api, heading, includes, propertyIn(spec, test.sequence.steps)),
    ...support,
    ...code,
  ].join('\n');
}
