// Prints a libFuzzer harness. The input reaches the call as the results of two helpers, so the usual printer does the rest.
import { plainText } from '../../emit/code.js';
import type { Dialect } from '../../emit/dialect.js';
import type { SuiteTarget } from '../../emit/suite.js';
import { openingLines, openingOf } from '../../emit/suite-file.js';
import { fileContext, printBody } from '../../emit/test-body.js';
import { pointee } from '../../program/api.js';
import { CHAR, pointerTo, SIZE as SIZE_TYPE } from '../../program/c-types.js';
import { asLength } from '../../program/edit.js';
import { TEXT_LENGTH } from '../../program/helpers.js';
import { ApiSpec } from '../../program/api-spec.js';
import type { Operation } from '../../program/operation.js';
import { allSteps, nextId, number, refTo, type Sequence } from '../../program/sequence.js';
import type { FuzzTarget } from './fuzz-target.js';

const INPUT = 'test_fuzz_input';
const SIZE = 'test_fuzz_size';
const GUARD = '//guard ';

/** Nothing is asserted, and a pointer that may be NULL is only marked. */
const FUZZING: Dialect = {
  leavesEarly: false,
  needs: (pointer) => GUARD + pointer,
  asserts: () => '',
  pins: () => [''],
};

function withHelpers(spec: ApiSpec): ApiSpec {
  const { contract } = spec.get(TEXT_LENGTH);
  const helpers: Operation[] = [
    { kind: 'helper', name: INPUT, params: [], result: pointerTo(CHAR) },
    { kind: 'helper', name: SIZE, params: [], result: SIZE_TYPE },
  ];
  const empty = { ...contract, roles: [], requires: [], ensures: [], yields: [] };
  const operations = [...spec.callables.map((each) => each.operation), ...helpers];
  return new ApiSpec(spec.api, { ...spec.contracts, [INPUT]: empty, [SIZE]: empty }, operations);
}

function withInput(spec: ApiSpec, { sequence, call, index }: FuzzTarget): Sequence {
  const { params, contract } = spec.get(call.op);
  const id = nextId(allSteps(sequence));
  const lengths = contract.roles.flatMap((role) => (role.kind === 'length' && role.of === index ? [role] : []));
  const args = call.args.map((arg, at) => {
    const type = params[at]?.type;
    if (at === index) return refTo({ step: id });
    if (lengths.some(({ unit }) => unit === at)) return number(1);
    const isLength = lengths.some((role) => role === contract.roles[at]);
    return isLength ? asLength(type !== undefined && pointee(type) !== undefined, refTo({ step: id + 1 })) : arg;
  });
  const helpers = [INPUT, ...(lengths.length > 0 ? [SIZE] : [])].map((op, at) => ({ id: id + at, op, args: [] }));
  return { steps: [...sequence.steps.slice(0, -1), ...helpers, { ...call, args }], cleanup: sequence.cleanup };
}

/** What the call makes depends on the input, so its clean-up is skipped when there is nothing. The set-up is always the same. */
function guarded(lines: readonly string[]): string[] {
  const start = lines.findIndex((line) => line.includes(`${INPUT}(`));
  const input = /(\w+) =/.exec(lines[start] ?? '')?.[1];
  const pointers: string[] = [];
  return lines.flatMap((line, at) => {
    if (line.startsWith(GUARD)) {
      if (at > start && line !== GUARD + input) pointers.push(line.slice(GUARD.length));
      return [];
    }
    const used = pointers.find((pointer) => line.match(/\w+/g)?.includes(pointer));
    return [used !== undefined && !line.includes(' = ') ? `if (${used}) ${line}` : line];
  });
}

export function printFuzzHarness(learned: ApiSpec, library: SuiteTarget, target: FuzzTarget): string {
  const spec = withHelpers(learned);
  const context = fileContext(spec, library);
  const sequence = withInput(spec, target);
  const test = { kind: 'sequence', id: '', sequence, focus: target.call.id, observers: [], invariants: [] } as const;
  const body = guarded(printBody(context, test, FUZZING).map(plainText));
  return [
    ...openingLines(openingOf(spec.api, library.name, 'a plain harness for libFuzzer')),
    ...context.callbacks.lines(),
    'static char *test_copy;',
    'static size_t test_copied;',
    `static char *${INPUT}(void) { return test_copy; }`,
    `static size_t ${SIZE}(void) { return test_copied; }`,
    '',
    'static void test_fuzz_once(void) {',
    ...body.map((line) => line && `    ${line}`),
    '}',
    '',
    `${spec.api.language === 'c' ? '' : 'extern "C" '}int LLVMFuzzerTestOneInput(const unsigned char *test_data, size_t test_size) {`,
    '    test_copy = (char *)calloc(test_size + 1, 1);',
    '    test_copied = test_size;',
    '    if (test_size > 0) memcpy(test_copy, test_data, test_size);',
    // An exception is how a C++ library refuses an input.
    spec.api.language === 'c' ? '    test_fuzz_once();' : '    try { test_fuzz_once(); } catch (...) {}',
    '    free(test_copy);',
    '    return 0;',
    '}',
    '',
  ].join('\n');
}
