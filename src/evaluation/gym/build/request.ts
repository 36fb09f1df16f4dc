// What the flags of `holdfast gym build` ask for.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Flags, Settings } from '../../../build/settings.js';
import { duration, flag, whole } from '../../../build/values.js';
import { endpointsFrom, type ModelFlags } from '../../../llm/client/endpoint.js';
import { UsageError } from '../../../system/errors.js';
import { realPath } from '../../../system/files.js';
import { BUG_TYPES } from '../bugs/all.js';
import type { BugSpecification } from '../bugs/bug-type.js';
import { readSpecifications } from '../bugs/specifications.js';
import { BUCKETS } from './contexts.js';
import type { CaseMix } from './plan.js';

export interface GymBuildFlags extends Flags, ModelFlags {
  readonly cases: string;
  readonly depth?: string;
  readonly types?: string;
  readonly lengths?: string;
  readonly suite?: string;
  readonly spec?: string;
  readonly agent?: string;
  readonly agentTime?: string;
  readonly byModel?: string;
}

export interface CaseRequest extends CaseMix {
  readonly count: number;
  readonly types: readonly BugSpecification[];
  /** Whether --depth chose the depths. */
  readonly hasOwnDepths: boolean;
  readonly byModel: readonly ('injection' | 'transformation')[];
  /** The command that injects the bugs. */
  readonly agent: { readonly command: string; readonly seconds: number } | undefined;
  /** The folder of a Holdfast suite that stands in for the project's tests. */
  readonly suite: string | undefined;
}

const DEPTHS = ['1', '3', '5', '10'];
const AGENT_SECONDS = 600;

/** The items of a flag such as `--types a,b`, in the order of `known`. Without the flag they are `usual`. */
function listFlag<T extends string>(name: string, typed: string | undefined, known: readonly T[], usual = known): T[] {
  const items = typed?.split(',').map((each) => each.trim()) ?? usual;
  const wrong = items.find((item) => !known.some((each) => each === item));
  if (wrong === undefined) return known.filter((each) => items.includes(each));
  throw new UsageError(`--${name}: "${wrong}" is unknown.`, `Give any of ${known.join(', ')}, with commas between.`);
}

function suiteAt(given: string): string {
  const suite = [join(given, 'suite'), given].find(
    (each) => existsSync(join(each, 'holdfast_check.h')) || existsSync(join(each, 'generated.sha256')),
  );
  if (!suite) throw new UsageError(`--suite: there is no suite in ${given}`, 'Write one with `holdfast run`.');
  return realPath(suite);
}

function modelParts(flags: GymBuildFlags, { llm }: Settings): CaseRequest['byModel'] {
  const hasModel = endpointsFrom(flags, process.env) !== undefined;
  const usual = hasModel ? ([flags.agent === undefined ? 'injection' : 'transformation'] as const) : [];
  const parts = listFlag('by-model', flags.byModel, ['injection', 'transformation'], usual);
  if (parts.length > 0 && !hasModel) throw new UsageError('--by-model needs a model.', 'Name one with --model.');
  if (hasModel && llm.public_only)
    throw new UsageError(
      "A model needs the project's code, and --public-only or llm.public_only forbids sending that.",
      'Leave out one of them.',
    );
  return parts;
}

export function readRequest(flags: GymBuildFlags, settings: Settings): CaseRequest {
  const { agent: command, spec } = flags;
  const byModel = modelParts(flags, settings);
  const isBuiltIn = command === undefined && !byModel.includes('injection');
  if (command?.trim() === '') throw new UsageError('--agent is empty.', 'Give a shell command.');
  if (command !== undefined && byModel.includes('injection'))
    throw new UsageError('Both an agent and a model are to inject.', 'Choose one.');
  if (spec !== undefined && isBuiltIn)
    throw new UsageError('--spec describes bugs for a model or an agent to inject.', 'Add --model or --agent.');
  // Without `sitesIn`, every function that a test reaches is a candidate for the type.
  const usualTypes = isBuiltIn ? BUG_TYPES : BUG_TYPES.map((type) => ({ ...type, sitesIn: undefined }));
  const known = spec === undefined ? usualTypes : readSpecifications(spec);
  const ids = listFlag(
    'types',
    flags.types,
    known.map(({ id }) => id),
  );
  const depths = (flags.depth?.split(',') ?? DEPTHS).map((each) => flag('depth', each.trim(), whole(0, 20), 0));
  const count = flag('cases', flags.cases, whole(1), 1);
  const lengths = listFlag('lengths', flags.lengths, BUCKETS);
  const seconds = flag('agent-time', flags.agentTime, duration, AGENT_SECONDS);
  return {
    ...{ byModel, count, lengths, depths: [...new Set(depths)], hasOwnDepths: flags.depth !== undefined },
    types: known.filter(({ id }) => ids.includes(id)),
    agent: command === undefined ? undefined : { command, seconds },
    suite: flags.suite === undefined ? undefined : suiteAt(flags.suite),
  };
}
