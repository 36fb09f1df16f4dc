// Gives each of the engine's tests its focal method, and with that its file.
import pMap from 'p-map';
import { printProgram } from '../../emit/suite.js';
import { isSource } from '../../program/language.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { edgeOf } from '../../program/observation.js';
import { allSteps } from '../../program/sequence.js';
import { callsOf, type SequenceTest } from '../../program/test-case.js';
import { addTo } from '../../program/lists.js';
import type { Runner } from '../../exec/harness/runner.js';
import type { Method } from '../../source/index/facts.js';
import type { UnitTarget } from './target.js';

export interface MethodTest {
  readonly test: SequenceTest;
  readonly method: Method;
}

/**
 * A test belongs to the focal method that it is named for, and otherwise to the one in which it reaches most new edges.
 * A test that runs no focal method is left out.
 */
export async function withFocalMethods(
  { focal, entries }: UnitTarget,
  spec: ApiSpec,
  runner: Runner,
  edges: ReadonlyMap<Method, readonly number[]>,
  tests: readonly SequenceTest[],
): Promise<MethodTest[]> {
  const owners = new Map(focal.flatMap((method) => edges.get(method)?.map((edge) => [edge, method] as const) ?? []));
  const seen = new Set<number>();
  const traced = await runner.traceEach(
    spec,
    tests.map((test) => ({ test, sequence: test.sequence })),
    { alone: true },
  );
  return traced.flatMap(({ test, trace }) => {
    const gains = new Map<Method, number>();
    for (const edge of trace.features.map(edgeOf)) {
      const method = owners.get(edge);
      if (method) gains.set(method, (gains.get(method) ?? 0) + Number(!seen.has(edge)));
      seen.add(edge);
    }
    const { op = '' } = allSteps(test.sequence).find(({ id }) => id === test.focus) ?? {};
    const ranked = [...gains].sort((a, b) => b[1] - a[1]).map(([method]) => method);
    const method = ranked.find((each) => each.form !== 'destructor' && entries.namesOf(each).includes(op)) ?? ranked[0];
    return method ? [{ test, method }] : [];
  });
}

/** A test that calls into a main file goes among that file's tests, since only one file can include it. */
export async function withTestFiles(
  target: UnitTarget,
  spec: ApiSpec,
  tests: readonly MethodTest[],
): Promise<MethodTest[]> {
  const { focal, testFiles, includes, library, machine } = target;
  const mainsOf = (test: SequenceTest): string[] =>
    callsOf(test).flatMap((name) => {
      const { operation } = spec.get(name);
      const made = operation.result.cpp?.spelling;
      const file =
        operation.kind === 'call'
          ? operation.source.file
          : 'record' in operation
            ? operation.record.file
            : spec.api.cpp?.classes.find((each) => each.name === made)?.file;
      return file !== undefined && isSource(file) ? [file] : [];
    });
  const groups = new Map<ReturnType<typeof testFiles.of>, MethodTest[]>();
  for (const each of tests) {
    const [main] = mainsOf(each.test);
    const testFile = testFiles.of(focal.find(({ declared }) => declared.file === main) ?? each.method);
    addTo(groups, testFile, each);
  }
  const placed = new Map<MethodTest, MethodTest>();
  const place = async ([testFile, own]: [ReturnType<typeof testFiles.of>, MethodTest[]]): Promise<void> => {
    const inFile = (some: readonly string[]): SequenceTest[] =>
      own.map(({ test }) => ({ ...test, testFile: { ...testFile, includes: some } }));
    const chosen = await includes.choose(
      (some) => printProgram(spec, library, testFile.file, inFile(some)).text,
      own.flatMap(({ test }) => mainsOf(test)),
    );
    for (const each of own)
      placed.set(each, { ...each, test: { ...each.test, testFile: { ...testFile, includes: chosen } } });
  };
  await pMap([...groups], place, { concurrency: machine.jobs });
  return tests.flatMap((each) => placed.get(each) ?? []);
}
