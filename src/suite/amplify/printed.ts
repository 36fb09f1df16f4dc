// A test cannot see what the library prints. A query that gives the same state as a text often runs the same code.
import { withCleanup } from '../../program/lifetimes.js';
import { edgeOf, isFit } from '../../program/observation.js';
import { type Arg, nextId, refTo, type Step, weightOf, without } from '../../program/sequence.js';
import { Builder } from '../../search/builder.js';
import { observersOf } from '../../search/observer-calls.js';
import { type Amplifier, isUnobjectionable, type SequenceRun } from './amplifier.js';

const MOST = { queries: 4, tries: 1000 };
const TEXT_ROOM = 256;

const edgesOf = ({ trace }: SequenceRun): number[] => trace.features.map(edgeOf);

/** The steps before `at`, less their queries, and then in place of that step each query that gives its object as a text. */
function askedInstead({ oracles, generator }: Amplifier, steps: readonly Step[], at: number): (readonly Step[])[] {
  const { traits, strict } = oracles;
  const before = without(steps.slice(0, at), ({ op }) => traits.isPureQuery(strict.get(op)));
  const start = (): Builder => {
    const builder = new Builder(generator, nextId(steps));
    for (const step of before) builder.keep(step);
    return builder;
  };
  const { lifetimes } = start();
  const [object] = steps[at]?.args.flatMap((arg) => lifetimes.find(arg) ?? []) ?? [];
  if (!object) return [];
  const { printers } = observersOf(generator.catalogue, traits, object);
  return printers.slice(0, MOST.queries).flatMap((query) => {
    const given = query.contract.roles.map((role): Arg | undefined => {
      if (role.kind === 'output') return { kind: 'space', size: role.size ?? TEXT_ROOM };
      return role.kind === 'object' && role.type === object.type ? refTo(object.ref) : undefined;
    });
    const builder = start();
    return builder.complete(query, given) ? [builder.steps] : [];
  });
}

/** At most `room` silent runs, each of which reaches code that only printing ones did. */
export async function askedAsText(
  amplifier: Amplifier,
  runs: readonly SequenceRun[],
  room: number,
): Promise<SequenceRun[]> {
  const { spec, runner } = amplifier;
  const seen = new Set(runs.filter(({ trace }) => !trace.hasPrinted).flatMap(edgesOf));
  const printing = runs.filter((run) => edgesOf(run).some((edge) => !seen.has(edge)));
  const unseen = new Set(printing.flatMap(edgesOf).filter((edge) => !seen.has(edge)));
  const proposed = printing
    .flatMap(({ sequence: { steps } }) => steps.flatMap((_, at) => askedInstead(amplifier, steps, at)))
    .filter((steps) => isUnobjectionable(amplifier, steps))
    .map((steps) => ({ sequence: withCleanup(spec, steps) }))
    .sort((a, b) => weightOf(a.sequence) - weightOf(b.sequence))
    .slice(0, MOST.tries);
  const chosen: SequenceRun[] = [];
  for (const run of proposed.length > 0 ? await runner.traceEach(spec, proposed) : []) {
    if (!isFit(run.trace) || run.trace.hasPrinted || !edgesOf(run).some((edge) => unseen.has(edge))) continue;
    chosen.push(run);
    for (const edge of edgesOf(run)) unseen.delete(edge);
  }
  return chosen.slice(0, room);
}
