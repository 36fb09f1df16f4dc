import { expect, test } from 'vitest';
import { openProject } from '../../../src/pipeline/stages/build.js';
import { buildVariant } from '../../../src/build/variants.js';
import { readSources } from '../../../src/report/sources.js';
import { measureCoverage } from '../../../src/exec/coverage/measure.js';
import { folderWith, PANTRY, progress } from '../../support/projects.js';
import { TYPICAL } from '../../support/reports.js';

test('the reported sources hold the lines that no program of the suite runs', async () => {
  const program = (calls) =>
    `#include "pantry.h"\nint main(void) { pantry_scale scale; pantry_scale_init(&scale, 2); ${calls}; return 0; }\n`;
  const programs = { 'add.c': program('pantry_scale_add(&scale, 1)'), 'end.c': program('pantry_scale_end(&scale)') };
  const { machine, library } = await openProject({ folder: PANTRY, progress });
  const variant = await buildVariant(machine, library, 'measured');
  const site = { machine, library, variant, folder: folderWith(programs), seconds: 30 };
  const sources = await readSources(library.root, await measureCoverage(site, Object.keys(programs), []));
  expect(sources.map(({ path }) => path)).toEqual(['src/list.c', 'src/pantry.c', 'src/scale.c']);
  expect(sources[2]).toEqual({
    path: 'src/scale.c',
    text: TYPICAL.sources[0].text,
    coverage: { lines: { covered: 14, total: 22 }, branches: { covered: 4, total: 12 } },
    uncovered: [16, 17, 18, 22, 23, 24, 25, 26],
  });
});
