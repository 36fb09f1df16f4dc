// `holdfast unit`: tests for chosen methods, by a model and then by the engine for what the model left.
import { libraryFolder } from '../build/discover.js';
import type { Settings } from '../build/settings.js';
import type { Client } from '../llm/client/client.js';
import { type Embedder, embedderFrom, type EmbeddingFlags } from '../llm/client/embedder.js';
import { endpointsFrom, type ModelFlags } from '../llm/client/endpoint.js';
import { writeWithModel } from '../llm/tasks/unit-tests/write-all.js';
import { checkOutputFolder } from '../store/preflight.js';
import { withScratch } from '../system/cache.js';
import { UsageError } from '../system/errors.js';
import { realPath } from '../system/files.js';
import { blankModel, type DryRun } from './dry-run.js';
import { type SearchCommandOptions, withJob } from './job.js';
import { configure, type ProjectConfig } from './stages/build.js';
import { connectModel } from './model.js';
import { analyzeFocus } from './unit/analyze.js';
import { generateByEngine } from './unit/engine.js';
import { findFocus, type FocusOptions } from './unit/focus.js';
import { generateByModel } from './unit/model.js';
import { selectUnitTests } from './unit/select.js';
import { UnitSuite } from './unit/suite.js';
import { verifyUnitSuite } from './unit/verify.js';
import { emptySummary, type UnitSummary, writeUnit } from './unit/write.js';

interface UnitJobOptions extends SearchCommandOptions, Pick<FocusOptions, 'focus' | 'diff'> {
  readonly flags?: SearchCommandOptions['flags'] & ModelFlags & EmbeddingFlags;
}

function checkModelUse({ llm }: Settings, hasModel: boolean, flags: UnitJobOptions['flags']): void {
  if (hasModel && llm.public_only)
    throw new UsageError(
      "Unit tests from a model need the methods' own code, and public_only forbids sending that.",
      'Leave out the model, or that setting.',
    );
  if (!hasModel && flags?.embeddings !== undefined)
    throw new UsageError(
      'Embeddings choose the passages that a language model is shown, and there is none.',
      'Name one with --model PROVIDER:NAME.',
    );
}

/** Reads the options, and fails on any mistake that can be seen before the build. */
async function resolveOptions(
  options: UnitJobOptions,
  out: string,
): Promise<{ config: ProjectConfig; earlier: UnitSuite; client: Client | undefined; embed: Embedder | undefined }> {
  const { flags = {} } = options;
  await checkOutputFolder(out, libraryFolder(options.folder), 'unit');
  const [config, earlier, embed] = [configure(options), new UnitSuite(out), embedderFrom(flags)];
  checkModelUse(config.settings, endpointsFrom(flags, process.env) !== undefined, flags);
  return { config, earlier, embed, client: (await connectModel(flags, config.settings))?.client };
}

export function unit(options: UnitJobOptions): Promise<UnitSummary> {
  const { focus, diff, queue } = options;
  const isTimeGiven = options.flags?.time !== undefined;
  return withJob(options, async (job) => {
    const { config, earlier, client, embed } = await resolveOptions(options, job.out);
    const focused = await findFocus({ ...job, config, focus, diff, queue });
    if (focused.focal.length === 0) return emptySummary(config.settings, job.stopwatch);
    const project = await analyzeFocus({ ...job, focused, earlier, hasModel: client !== undefined });
    const signal = options.onSearch?.();
    const byModel = await generateByModel({ ...job, project, client, embed, signal });
    const engine = await generateByEngine({ ...job, ...byModel, project, isTimeGiven, signal });
    const interrupted = signal?.aborted ?? false;
    const selected = await selectUnitTests({ ...job, ...byModel, project, engine, interrupted });
    const verified = await verifyUnitSuite({ ...job, ...byModel, ...selected, project, engine });
    return writeUnit({ ...job, ...byModel, ...verified, project, engine, earlier, client, interrupted });
  });
}

/** What a model that answers nothing would be sent. */
export function unitDryRun(options: UnitJobOptions): Promise<DryRun> {
  return withScratch(async (scratch) => {
    const { flags = {}, progress } = options;
    const config = configure(options);
    const { client, requests } = blankModel(flags, config.settings.llm);
    checkModelUse(config.settings, true, flags);
    // A provider of embeddings would be sent the passages.
    const embed = flags.embeddings?.startsWith('local:') ? embedderFrom(flags) : undefined;
    const [focused, earlier] = [await findFocus({ ...options, config }), new UnitSuite(realPath(options.out))];
    const project = await analyzeFocus({ focused, earlier, scratch, progress, hasModel: true });
    await client.greet();
    await writeWithModel(project, { client, embed });
    return { format: 1, requests };
  });
}
