// Has a worker fix the draft for a focal method. The model, and the trial of what builds, stay with the coordinator.
import { z } from 'zod';
import type { UnitTestFile } from '../../../program/test-case.js';
import { damaged } from '../../../distributed/wire.js';
import type { TaskRunner } from '../../../distributed/tasks.js';
import { type TestAttempt, ERRORS, PHASES } from '../../../suite/unit/attempt.js';
import type { Method } from '../../../source/index/facts.js';
import type { TestDraft, DraftTest } from '../../answers/test-draft.js';
import type { FixedDraft, Fixer } from './fixer.js';

const [text, place] = [z.string(), z.int().min(0)];
/** Of each attempt: where its method is, and what fixing changes. A test names its attempt by its place among these. */
const marks = z.array(
  z.object({ file: text, start: place, errors: z.array(z.enum(ERRORS)), mendedBy: z.enum(PHASES).optional() }),
);
const test = z.object({ name: text, fixture: text.optional(), comment: text, body: text, attempt: place });
const draft = z.object({
  includes: z.array(text),
  helpers: z.array(z.object({ name: text, text })),
  tests: z.array(test),
});

export const fixTask = z.object({
  testFile: z.object({ file: text, subject: text, topic: text, includes: z.array(text).readonly() }),
  ...{ draft, marks },
});
export const fixResult = z.object({
  ...{ draft, marks, built: z.array(draft) },
  broken: z.array(z.object({ test, errors: z.array(z.object({ kind: z.enum(ERRORS), message: text, code: text })) })),
});
export type RemoteFixer = TaskRunner<z.infer<typeof fixTask>, z.infer<typeof fixResult>>;

/** Converts between drafts, whose tests refer to these attempts, and plain data for the queue. */
class DraftCodec {
  constructor(private readonly all: readonly TestAttempt[]) {}

  get marks(): z.infer<typeof marks> {
    return this.all.map(({ method: { file, start }, errors, mendedBy: phase }) => ({
      file,
      start,
      errors,
      mendedBy: phase,
    }));
  }

  plainTest({ attempt, ...written }: DraftTest): z.infer<typeof test> {
    return { ...written, attempt: this.all.indexOf(attempt) };
  }

  plain({ includes, helpers, tests }: TestDraft): z.infer<typeof draft> {
    return { includes: [...includes], helpers: [...helpers], tests: tests.map((each) => this.plainTest(each)) };
  }

  wholeTest({ name, fixture, comment, body, attempt: index }: z.infer<typeof test>): DraftTest {
    const attempt = this.all[index];
    if (!attempt) throw damaged('it holds a test that no model wrote');
    return { name, fixture, comment, body, attempt };
  }

  whole({ includes, helpers, tests }: z.infer<typeof draft>): TestDraft {
    return { includes, helpers, tests: tests.map((each) => this.wholeTest(each)) };
  }
}

export function fixRunner(fixer: Fixer, methods: readonly Method[]): RemoteFixer {
  const attemptFor = ({ file, start, errors, mendedBy: phase }: z.infer<typeof marks>[number]): TestAttempt => {
    const method = methods.find((each) => each.file === file && each.start === start);
    if (!method) throw damaged(`it names a method that ${file} lacks`);
    return { method, errors, mendedBy: phase, name: '', author: 'model', fate: 'uncompiled' };
  };
  return {
    async run(task) {
      const codec = new DraftCodec(task.marks.map(attemptFor));
      const fixed = await fixer.fix(task.testFile, codec.whole(task.draft));
      for (const { program } of fixed.built) await program.remove();
      return {
        ...{
          marks: codec.marks,
          draft: codec.plain(fixed.draft),
          built: fixed.built.map((each) => codec.plain(each.draft)),
        },
        broken: fixed.broken.map((each) => ({
          test: codec.plainTest(each.test),
          errors: each.errors.map(({ kind, message, code }) => ({ kind, message, code })),
        })),
      };
    },
  };
}

/** What the worker says builds is built again `here`. */
export async function fixRemotely(
  remoteFixer: RemoteFixer,
  testFile: UnitTestFile,
  given: TestDraft,
  here: (draft: TestDraft) => Promise<FixedDraft>,
): Promise<FixedDraft> {
  const all = [...new Set(given.tests.map(({ attempt }) => attempt))];
  const codec = new DraftCodec(all);
  const result = await remoteFixer.run({ testFile, draft: codec.plain(given), marks: codec.marks });
  for (const [index, { errors, mendedBy: phase }] of result.marks.entries())
    Object.assign(all[index] ?? {}, { errors, mendedBy: phase });
  const again = await Promise.all(result.built.map((each) => here(codec.whole(each))));
  const broken = result.broken.map((each) => ({
    test: codec.wholeTest(each.test),
    errors: each.errors.map((error) => ({ ...error, piece: undefined })),
  }));
  return {
    draft: codec.whole(result.draft),
    built: again.flatMap(({ built }) => built),
    broken: [...broken, ...again.flatMap((each) => each.broken)],
  };
}
