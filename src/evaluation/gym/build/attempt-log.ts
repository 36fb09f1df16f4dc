// attempts.json: every injection that was tried on a project or is planned, so that a build goes on where it stopped.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import pLimit from 'p-limit';
import { z } from 'zod';
import { asJson, readStored } from '../../../store/json.js';
import { writeAtomically } from '../../../system/files.js';
import type { StoredProject } from '../adapters/adapter.js';
import { BUCKETS } from './contexts.js';

const attempt = z.object({
  /** Why it gave no case. */
  reason: z.string().optional(),
  detail: z.string().optional(),
  undone: z.number().optional(),
});
const plan = z.object({
  /** A hash of the request that it was planned for. */
  terms: z.string(),
  slots: z.array(z.object({ bucket: z.enum(BUCKETS), depth: z.int().min(0), keys: z.array(z.string()) })),
});
const schema = z.object({
  format: z.literal(1),
  /** The time that the builds took, multiplied by their workers. */
  coreSeconds: z.number(),
  tried: z.record(z.string(), attempt),
  /** The plan of a build that was cut short. The same command takes it up, and so makes the cases that it would have made anyway. */
  plan: plan.optional(),
});

export class AttemptLog {
  readonly tried: Map<string, z.infer<typeof attempt>>;
  plan: z.infer<typeof plan> | undefined;
  private spent: number;
  private readonly path: string;
  private readonly inTurn = pLimit(1);

  /** `since` is when this build began, by performance.now(). */
  constructor(
    { root }: StoredProject,
    private since: number,
  ) {
    this.path = join(dirname(root), 'attempts.json');
    const {
      tried = {},
      coreSeconds = 0,
      plan: latest,
    } = existsSync(this.path)
      ? readStored(this.path, schema, 'Delete it. The cases stay, and what gave none is tried again.')
      : {};
    this.tried = new Map(Object.entries(tried));
    this.spent = coreSeconds;
    this.plan = latest;
  }

  get coreSeconds(): number {
    return Math.round(this.spent);
  }

  replan(planned: z.infer<typeof plan> | undefined): Promise<void> {
    this.plan = planned;
    return this.save();
  }

  /** `cores` is how many worked since the last note. */
  note(key: string, outcome: z.infer<typeof attempt>, cores: number): Promise<void> {
    this.tried.set(key, outcome);
    const now = performance.now();
    this.spent += (cores * (now - this.since)) / 1000;
    this.since = now;
    return this.save();
  }

  private save(): Promise<void> {
    const text = asJson({
      format: 1,
      coreSeconds: this.coreSeconds,
      tried: Object.fromEntries(this.tried),
      plan: this.plan,
    });
    return this.inTurn(() => writeAtomically(this.path, text));
  }
}
