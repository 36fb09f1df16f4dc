// Weighs the reports that only another build's sanitizer makes, where the usual signs of a crash do not fit them.
import { buildVariant, definedSymbols, neededSymbols } from '../../build/variants.js';
import type { Harness } from '../../exec/harness/build.js';
import type { TestSite } from '../../exec/programs/site.js';
import { FILL_BYTES } from '../../program/fresh-memory.js';
import { withCleanup } from '../../program/lifetimes.js';
import { resultOf, settle, type Trace } from '../../program/observation.js';
import type { Fill, Step } from '../../program/sequence.js';
import { libertiesIn } from '../../search/oracles/irregular.js';
import type { Violation } from '../../search/oracles/violation-log.js';
import type { Assessment } from '../assess.js';
import { familyOf, sequenceTest } from '../finding.js';
import { shrunk, type TriageContext } from '../reduce.js';
import { unsetSigns } from '../unset.js';
import { sign, weigh } from '../weigh.js';
import { objections } from './disagreement.js';

/** Finds the call that allocated the memory, since MemorySanitizer is silent once that call's blocks count as set. */
async function originOf(
  context: TriageContext,
  { reproducer: { sequence, focus } }: Assessment,
): Promise<{ maker: Step; of: Exclude<Fill['of'], 'both'> }> {
  const isCured = async (fill: Omit<Fill, 'byte'>): Promise<boolean> =>
    (await context.trace({ ...sequence, fill: { ...fill, byte: 0 } })).fault?.kind !== 'unset';
  for (const [at, maker] of sequence.steps.entries())
    if (await isCured({ of: 'heap', at }))
      return { maker, of: (await isCured({ of: 'fields', at })) ? 'fields' : 'heap' };
  return { maker: focus, of: (await isCured({ of: 'heap' })) ? 'heap' : 'stack' };
}

/** Those of the C library's functions that MemorySanitizer does not watch, and that plainly write nothing. */
const WRITES_NOTHING = /^(__\w+|abort|exit|to(lower|upper)|is[a-z]+|l*abs|s?rand|str(chr|rchr|str|spn|cspn))$/;

/** Whether MemorySanitizer sees every write: the library is all C, and calls only itself and what the sanitizer watches. */
export async function isSeenWhole({ machine, library }: TestSite, { program }: Harness): Promise<boolean> {
  const called = await neededSymbols(machine, library, await buildVariant(machine, library, 'memory'));
  const seen = await definedSymbols(machine, library, { archive: program });
  return (
    library.units.every(({ file }) => file.endsWith('.c')) &&
    called.every((name) => seen.has(name) || WRITES_NOTHING.test(name))
  );
}

/** Whether what fresh memory holds changes the path through the library. It does not if unseen code has set that memory. */
export async function followsFill(unoptimized: TriageContext, { reproducer }: Assessment): Promise<boolean> {
  const traces = await Promise.all(
    FILL_BYTES.map((byte) => unoptimized.trace({ ...reproducer.sequence, fill: { byte, of: 'both' } })),
  );
  return new Set(traces.map(({ features }) => features.toSorted((a, b) => a - b).join())).size > 1;
}

/** A crash under MemorySanitizer, weighed as a use of unset memory. */
export async function asUnsetUse(memory: TriageContext, crash: Assessment): Promise<Assessment> {
  const { sequence, focus } = crash.reproducer;
  const { maker, of } = await originOf(memory, crash);
  const signs = unsetSigns(memory.oracles.intended, sequence.steps, { step: focus, maker, of, isCopied: false });
  const origin = maker === focus ? '' : ` from ${maker.op}`;
  return {
    ...crash,
    functions: [...new Set([focus.op, maker.op])],
    reason: `${focus.op} acts on uninitialised memory${origin}`,
    expected: `${focus.op} uses only memory that was given a value`,
    why: 'MemorySanitizer reports it, and the calls keep to the contracts, as far as Holdfast knows them.',
    ...weigh('crash', [...signs, ...objections(crash.signs)]),
    builds: ['clang -O0 -fsanitize=memory'],
    // Any of the calls may have copied an unset variable of its own into an object.
    origins: (of === 'stack' ? [...sequence.steps, focus] : [maker]).map(({ op }) => unsetOrigin(op)),
  };
}

export const unsetOrigin = (op: string): string => `left unset by ${op}`;

/** Whether the run ended as the harness read a string that lies in the frame of a function which has returned. */
export const givesDeadText = ({ whileReading, fault }: Trace): boolean => whileReading && fault?.kind === 'stale';

export async function deadTextDefect(
  unoptimized: TriageContext,
  violation: Violation,
): Promise<Assessment | undefined> {
  const spec = unoptimized.oracles.intended;
  const reproducer = await shrunk(unoptimized, violation, async (steps) => {
    const trace = await unoptimized.trace({ steps, cleanup: [] });
    const focus = steps[trace.at];
    if (!givesDeadText(trace) || focus?.op !== violation.key) return undefined;
    const ran = settle({ steps: steps.slice(0, trace.at + 1), cleanup: [] }, trace).steps;
    return { sequence: withCleanup(spec, ran), focus, base: { ...violation, steps: ran } };
  });
  if (!reproducer) return undefined;
  const { sequence, focus } = reproducer;
  // With a fill, local variables stay on the stack, where the string can still be read.
  const expected = resultOf(await unoptimized.trace({ ...sequence, fill: { byte: 0, of: 'heap' } }), focus.id);
  if (expected?.kind !== 'text') return undefined;
  return {
    kind: 'crash',
    topic: 'dead-text',
    family: familyOf(spec, 'dead-text', [focus.op]),
    key: violation.key,
    functions: [focus.op],
    reason: `${focus.op} gives a string in a local variable that is gone`,
    expected: `the string that ${focus.op} gives can be read`,
    why: 'AddressSanitizer reports the first read of it.',
    ...weigh('crash', [
      sign('own-memory', "the string lies in a variable of the library's"),
      ...libertiesIn(spec, sequence.steps),
    ]),
    reproducer,
    test: sequenceTest(sequence, focus.id, [{ ref: { step: focus.id }, expected, ground: 'observed' }]),
    builds: ['clang -O0 -fsanitize=address'],
  };
}
