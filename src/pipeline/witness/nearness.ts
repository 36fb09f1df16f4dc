// How near a search came to what a report is about.
import { sequenceTest } from '../../findings/finding.js';
import type { ReportContext } from '../../llm/tasks/reproduction.js';
import { ApiSpec } from '../../program/api-spec.js';
import { withCleanup } from '../../program/lifetimes.js';
import { type Sequence, type Step, without } from '../../program/sequence.js';
import { firstMisuse } from '../../program/validate.js';
import type { Harness } from '../../exec/harness/build.js';
import { withRunner } from '../../exec/harness/runner.js';
import type { CodeMap } from '../../search/aim/code-map.js';
import type { Lead } from '../../search/aim/lead.js';
import { printProgram } from '../../emit/suite.js';
import { edgeOf, isFit } from '../../program/observation.js';
import type { Library } from '../../build/library.js';
import type { SearchResult } from '../../search/result.js';

export interface Nearness {
  /** How often each function that a witness was expected to call returned. */
  readonly calls: Readonly<Record<string, number>>;
  /** The functions that were aimed at, with their edges. */
  readonly targets: readonly { readonly name: string; readonly reached: number; readonly edges: number }[];
  /** Faults that were found, and are doubtful or not what the report is about. */
  readonly others: readonly string[];
  /** Why each of a model's programs is no witness. */
  readonly attempts: readonly string[];
}

const LONGEST_EXCERPT = 80;

export function nearnessOf(
  { functions, targets }: Lead,
  { corpus, endings }: SearchResult,
): Pick<Nearness, 'calls' | 'targets'> {
  const reached = new Set(corpus.entries.flatMap(({ features }) => [...features].map(edgeOf)));
  return {
    calls: Object.fromEntries(functions.map((name) => [name, endings.get(name)?.clean ?? 0])),
    targets: targets.map(({ routine: { names, edges } }) => ({
      name: names[0] ?? '',
      reached: edges.filter(({ edge }) => reached.has(edge)).length,
      edges: edges.length,
    })),
  };
}

/** The calls of a sequence as the body of a `main`, for a model to read. */
function asMain(spec: ApiSpec, library: Library, sequence: Sequence): string {
  const { text, tests } = printProgram(spec, library, '', [sequenceTest(sequence, sequence.steps.at(-1)?.id ?? 0)]);
  return ['int main(void) {', ...text.split('\n').slice(tests[0]?.firstLine, tests[0]?.lastLine)].join('\n');
}

/** Cuts a sequence down to the calls that it needs to reach these edges. */
function reaching(spec: ApiSpec, harness: Harness, { steps }: Sequence, edges: ReadonlySet<number>): Promise<Sequence> {
  return withRunner(harness, async (runner) => {
    const keeps = async (fewer: readonly Step[]): Promise<boolean> => {
      const [trace] = await runner.trace(spec, [withCleanup(spec, fewer)], { alone: true });
      const reached = new Set(trace?.features.map(edgeOf));
      return trace !== undefined && isFit(trace) && [...edges].every((edge) => reached.has(edge));
    };
    let kept = steps;
    for (const { id } of steps.toReversed()) {
      const fewer = without(kept, (step) => step.id === id);
      if (fewer.length > 0 && !firstMisuse(spec, fewer) && (await keeps(fewer))) kept = fewer;
    }
    return withCleanup(spec, kept);
  });
}

/** What a model is told of the way to the fault: the kept sequence that reaches most of the targets, and their code. */
export async function contextOf(
  { library, harness }: { readonly library: Library; readonly harness: Harness },
  map: CodeMap,
  { functions, targets }: Lead,
  { spec, corpus }: SearchResult,
): Promise<Omit<ReportContext, 'report'>> {
  const edges = new Set(targets.flatMap(({ routine }) => routine.edges.map(({ edge }) => edge)));
  const [best] = corpus.entries
    .map(({ sequence, features, burden }) => ({
      sequence,
      burden,
      hit: new Set([...features].map(edgeOf).filter((edge) => edges.has(edge))),
    }))
    .filter(({ hit }) => hit.size > 0)
    .sort((a, b) => b.hit.size - a.hit.size || a.burden - b.burden);
  return {
    functions,
    nearest: best ? asMain(spec, library, await reaching(spec, harness, best.sequence, best.hit)) : '',
    entered: targets
      .filter(({ routine }) => routine.edges.some(({ edge }) => best?.hit.has(edge)))
      .map(({ routine }) => `${routine.names[0]}, in ${routine.file}`),
    excerpts: targets.map(({ routine: { file, first, last }, lines: [line = first] }) => {
      const start = Math.max(first, Math.min(line - LONGEST_EXCERPT / 2, last - LONGEST_EXCERPT));
      const shown = (map.texts.get(file) ?? '').split('\n').slice(start - 1, Math.min(last, start + LONGEST_EXCERPT));
      return [
        `${file}:${start}`,
        ...shown
          .map((each) => each.replace(/\s+/g, ' ').replace(/[^\x20-\x7e]/g, '?'))
          .filter((each) => each.trim() !== ''),
      ].join('\n');
    }),
  };
}
