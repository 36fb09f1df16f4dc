// realism.json: what a study found.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { readStored } from '../../../store/json.js';

export const STUDY_FILE = 'realism.json';

const estimate = z.object({
  value: z.number(),
  interval: z.tuple([z.number(), z.number()]).readonly(),
  isEquivalent: z.boolean(),
});
const discrimination = z
  .object({ clusters: z.number(), judgments: z.number(), accuracy: estimate, auc: estimate })
  .optional();
const schema = z.object({
  format: z.literal(1),
  gym: z.literal('realism'),
  model: z.string(),
  cases: z.number(),
  historical: z.number(),
  pairs: z.array(z.object({ case: z.string(), commit: z.string() })),
  /** Questions that got no answer, or none with a number. Their pair is left out of that measure. */
  unanswered: z.number(),
  single: discrimination,
  pairwise: discrimination,
  controls: discrimination,
  conclusion: z.string(),
});
export type RealismStudy = z.infer<typeof schema>;

export const loadStudy = (out: string): RealismStudy | undefined =>
  existsSync(join(out, STUDY_FILE))
    ? readStored(join(out, STUDY_FILE), schema, 'Delete it, and run the study again.')
    : undefined;

/** A judge that always says the same is at chance too, so the controls must show that it looks. */
export function conclusionOf({ pairwise, controls }: Pick<RealismStudy, 'pairwise' | 'controls'>): string {
  if (!pairwise) return 'The model gave no usable answer on any pair.';
  if (!controls || controls.accuracy.interval[0] <= 0.55)
    return 'The model does not pick out the controls, so its judgments say nothing of realism.';
  const { isEquivalent, interval } = pairwise.accuracy;
  if (isEquivalent)
    return 'The model cannot tell the injected patches from the historical ones: its accuracy is within 0.45 to 0.55.';
  return interval[0] > 0.5 || interval[1] < 0.5
    ? 'The model tells the injected patches from the historical ones.'
    : 'There are too few pairs to say whether the model can tell them apart.';
}
