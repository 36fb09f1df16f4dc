// The drafts for focal methods, as work for a queue.
import { z } from 'zod';
import { readApi } from '../api/read.js';
import { chooseFramework } from '../emit/frameworks/choose.js';
import { llmSchema } from '../project/llm-settings.js';
import { FRAMEWORK_NAMES } from '../project/settings.js';
import { parcelId } from '../queue/wire.js';
import type { Work } from '../queue/work.js';
import { openFixer } from '../unit/model/authors.js';
import { type Mending, mendingResult, mendingStation, mendingTask } from '../unit/model/mending.js';
import type { Stage } from '../unit/stage.js';
import { type Project, siteFor } from './open.js';
import { receiveInside, type View, viewSchema } from './received.js';

const setupSchema = z.object({
  snapshot: parcelId,
  view: viewSchema,
  framework: z.enum(FRAMEWORK_NAMES),
  without: llmSchema.shape.without.unwrap(),
});

export const METHOD_WORK: Work<
  z.infer<typeof setupSchema>,
  z.infer<typeof mendingTask>,
  z.infer<typeof mendingResult>
> = {
  name: 'focal methods',
  ...{ setup: setupSchema, task: mendingTask, result: mendingResult },
  async open({ snapshot, view, framework, without }, place) {
    const project = await receiveInside(place, snapshot, view);
    const { machine, library, settings } = project;
    const stage = {
      ...project,
      settings: { ...settings, llm: { ...settings.llm, without } },
      api: await readApi(machine, library),
      available: chooseFramework(library, framework, () => {}),
    };
    const { fixer } = await openFixer(stage, await siteFor(project, 'sanitized', place.scratch));
    return mendingStation(fixer, project.index.methods);
  },
};

export function sharedMending({
  shared,
  view,
  available,
  settings,
}: Stage & Project & { readonly view: View }): Mending | undefined {
  const framework = available?.framework.name ?? 'plain';
  return shared?.queue.crew(METHOD_WORK, { view, framework, snapshot: shared.snapshot, without: settings.llm.without });
}
