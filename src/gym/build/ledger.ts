// What has been tried on a project, so that a build goes on where it stopped.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import pLimit from 'p-limit';
import { z } from 'zod';
import { writeAtomically } from '../../system/files.js';
import type { Subject } from '../adapters/adapter.js';
import { asJson, readStored } from '../cases/stored.js';

const attempt = z.object({
  /** Why it gave no case. */
  reason: z.string().optional(),
  detail: z.string().optional(),
  undone: z.number().optional(),
});
const schema = z.object({
  format: z.literal(1),
  /** The time that the builds took, multiplied by their workers. */
  coreSeconds: z.number(),
  tried: z.record(z.string(), attempt),
});

export class Ledger {
  readonly tried: Map<string, z.infer<typeof attempt>>;
  private readonly before: number;
  private readonly path: string;
  private readonly inTurn = pLimit(1);

  /** `started` is when this build began, by performance.now(). */
  constructor(
    { root }: Subject,
    private readonly jobs: number,
    private readonly started: number,
  ) {
    this.path = join(dirname(root), 'attempts.json');
    const { tried = {}, coreSeconds = 0 } = existsSync(this.path)
      ? readStored(this.path, schema, 'Delete it. The cases stay, and what gave none is tried again.')
      : {};
    this.tried = new Map(Object.entries(tried));
    this.before = coreSeconds;
    this.coreSeconds = coreSeconds;
  }

  coreSeconds: number;

  note(key: string, outcome: z.infer<typeof attempt>): Promise<void> {
    this.tried.set(key, outcome);
    this.coreSeconds = this.before + Math.round((this.jobs * (performance.now() - this.started)) / 1000);
    const text = asJson({ format: 1, coreSeconds: this.coreSeconds, tried: Object.fromEntries(this.tried) });
    return this.inTurn(() => writeAtomically(this.path, text));
  }
}
