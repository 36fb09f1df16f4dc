// Runs each test of a C or C++ project by itself, and turns the edges that it took into lines.
import { rm, writeFile } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import pMap from 'p-map';
import { withScratch } from '../../../../system/cache.js';
import { readText } from '../../../../system/files.js';
import { runConfined } from '../../../../system/sandbox.js';
import { copyFolder, readSource } from '../../source/files.js';
import {
  HOME,
  TracePoints,
  type Workspace,
  ROOT,
  type TestTraces,
  partitionTraces,
  type ProjectTest,
} from '../adapter.js';
import { blocksIn, definedAs, execute, protocolOf, type TestTree, sourcesOf, symptomOf } from './programs.js';
import { hostPath, type RecordedProgram, type RecordedBuild, RUNNABLE } from './recording.js';

/** Stands between the program and the test's name in an id. */
export const ID_SEPARATOR = ' :: ';

async function testsOf(
  { project, home }: Workspace,
  testTree: TestTree,
  program: RecordedProgram,
  all: readonly RecordedProgram[],
): Promise<ProjectTest[]> {
  const [group, protocol, sources] = [
    relative(HOME, program.output),
    protocolOf(project.root, program),
    sourcesOf(project.root, program),
  ];
  const unshared = sources.filter((file) =>
    all.every((other) => other === program || !sourcesOf(project.root, other).includes(file)),
  );
  const files = unshared.length > 0 ? unshared : sources;
  const { cwd = program.cwd } = program.launches[0] ?? {};
  const names =
    protocol?.listed((await execute(testTree, hostPath(home, program.output), { cwd, args: protocol.list })).stdout) ??
    [];
  if (!protocol || names.length === 0)
    return program.launches.map((launch) => ({ id: [group, ...launch.args].join(' '), files, group, launch }));
  const homes = new Map(
    sources.flatMap((file) => blocksIn(readSource(project.root, file)).map(({ name }) => [name, [file]] as const)),
  );
  return names.map((name) => ({
    id: group + ID_SEPARATOR + name,
    group,
    files: homes.get(definedAs(name)) ?? files,
    launch: { cwd, args: protocol.select([name]) },
  }));
}

/** For each "module<TAB>offset", the file and line. */
async function placesOf(
  { machine, home }: Workspace,
  scratch: string,
  edges: readonly string[],
): Promise<Map<string, { file: string; line: number }>> {
  await writeFile(join(scratch, 'edges'), edges.map((edge) => `"${edge.replace('\t', '" ')}\n`).join(''));
  const command = [
    'sh',
    '-c',
    '"$0" --no-inlines --functions=none < edges > places',
    join(machine.toolchain.bin, 'llvm-symbolizer'),
  ];
  await runConfined(machine.sandbox, { command, cwd: scratch, write: [scratch], mounts: [{ from: home, to: HOME }] });
  const places = readText(join(scratch, 'places')).split('\n\n');
  return new Map(
    edges.map((edge, index) => {
      const [, path = '', line] = /^(.*):(\d+):\d+$/m.exec(places[index] ?? '') ?? [];
      return [edge, { file: relative(ROOT, resolve(path)), line: Number(line) }];
    }),
  );
}

export function traceTests(
  workspace: Workspace,
  { programs }: RecordedBuild,
  production: readonly string[],
): Promise<TestTraces> {
  return withScratch(async (scratch) => {
    const { machine, home } = workspace;
    const testTrees = await pMap(Array.from({ length: machine.jobs }), async (_, index) => ({
      machine,
      tree: await copyFolder(join(home, RUNNABLE), join(scratch, `tree-${index}`)),
    }));
    const inFreeTree = async <T>(use: (testTree: TestTree) => Promise<T>): Promise<T> => {
      const testTree = testTrees.pop() ?? { machine, tree: scratch };
      return use(testTree).finally(() => testTrees.push(testTree));
    };
    const limit = { concurrency: machine.jobs };
    const tests = (
      await pMap(
        programs,
        (program) => inFreeTree((testTree) => testsOf(workspace, testTree, program, programs)),
        limit,
      )
    ).flat();
    const known = new Map<string, number>();
    const run = (
      test: ProjectTest,
    ): Promise<ProjectTest & { seconds: number; symptom: string | undefined; edges: number[] }> =>
      inFreeTree(async (testTree) => {
        const started = performance.now();
        const result = await execute(testTree, join(home, test.group), test.launch ?? { cwd: ROOT, args: [] }, {
          HOLDFAST_TRACE: `${HOME}/trace`,
        });
        const lines = readText(join(testTree.tree, 'trace')).split('\n').filter(Boolean);
        await rm(join(testTree.tree, 'trace'), { force: true });
        const edges = lines
          .map((line) => line.replace('/program/test', () => join(HOME, test.group)))
          .map((edge) => known.get(edge) ?? known.set(edge, known.size).size - 1);
        return { ...test, edges, symptom: symptomOf(result), seconds: (performance.now() - started) / 1000 };
      });
    const ran = await pMap(tests, run, limit);
    const [points, own] = [new TracePoints(), new Set(production)];
    const indices = [...(await placesOf(workspace, scratch, [...known.keys()])).values()].map((place) =>
      own.has(place.file) && place.line > 0 ? points.indexOf(place) : undefined,
    );
    return partitionTraces(
      ran.map(({ edges, ...test }) => ({
        ...test,
        reached: [...new Set(edges.flatMap((edge) => indices[edge] ?? []))],
      })),
      points,
    );
  });
}
