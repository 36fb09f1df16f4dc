// Building and mending a model's draft tests for focal methods, as tasks for a queue.
import { relative } from 'node:path';
import { z } from 'zod';
import { FRAMEWORKS, locate } from '../../emit/frameworks/choose.js';
import { isHeader } from '../../program/language.js';
import { llmSchema } from '../../build/llm-settings.js';
import { payloadId } from '../../distributed/wire.js';
import type { TaskKind } from '../../distributed/tasks.js';
import { openFixer } from '../../llm/tasks/unit-tests/write-all.js';
import { type RemoteFixer, fixResult, fixRunner, fixTask } from '../../llm/tasks/unit-tests/remote-fixer.js';
import { asUnit, SourceIndex } from '../../source/index/source-index.js';
import type { UnitTarget } from '../../suite/unit/target.js';
import { siteFor } from '../stages/build.js';
import { builtOtherwise, receiveWithApi } from './receive-library.js';
import { frameworkProbes, sendLibrary } from './send-library.js';
import type { Focused } from '../unit/focus.js';

const setupSchema = z.object({
  snapshot: payloadId,
  /** The headers that are indexed even if no source includes them. */
  named: z.array(z.string()),
  /** Its index in FRAMEWORKS, or -1 for plain programs. */
  framework: z.int().min(-1),
  without: llmSchema.shape.without.unwrap(),
});

export const METHOD_TASKS: TaskKind<z.infer<typeof setupSchema>, z.infer<typeof fixTask>, z.infer<typeof fixResult>> = {
  name: 'focal methods',
  ...{ setup: setupSchema, task: fixTask, result: fixResult },
  async open({ snapshot, named, framework, without }, context) {
    const project = await receiveWithApi(context, snapshot);
    const { machine, library, settings } = project;
    const wanted = FRAMEWORKS[framework];
    const available = wanted && locate(wanted, library);
    if (wanted && !available) throw builtOtherwise('test frameworks');
    const index = await SourceIndex.read(machine, library, (file) => named.includes(file));
    const target = { ...project, index, available, settings: { ...settings, llm: { ...settings.llm, without } } };
    const { fixer } = await openFixer(target, await siteFor(project, 'sanitized', context.scratch));
    return fixRunner(fixer, index.methods);
  },
};

export async function sharedFixer(target: UnitTarget & Focused): Promise<RemoteFixer | undefined> {
  const { shared, library, api, index, available, settings } = target;
  if (!shared) return undefined;
  const named = target.named.filter(isHeader);
  // A draft may include any of these by itself.
  const headers = [
    ...index.headers.keys(),
    ...named,
    ...library.headers.map(({ file }) => relative(library.root, file)),
  ];
  const probes = [
    ...[...new Set(headers)].map((file) => asUnit(library, file)),
    ...frameworkProbes(library, available),
  ];
  return shared.queue.executor(METHOD_TASKS, {
    snapshot: await sendLibrary(shared.queue, target, { api, probes }),
    named,
    framework: FRAMEWORKS.findIndex((each) => each === available?.framework),
    without: settings.llm.without,
  });
}
