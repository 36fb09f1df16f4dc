// From the verified plain suite to the files that are written: in the project's framework, and in its style.
import { formatSuite } from '../../../emit/format.js';
import type { Available } from '../../../emit/frameworks/choose.js';
import type { Suite } from '../../../emit/suite.js';
import { PROGRAMS_FOLDER } from '../../../store/suite-files.js';
import { port, type Ported } from '../../../suite/verify/port.js';
import type { Verified } from '../../../suite/verify/verify.js';
import type { ApiSpec } from '../../../program/api-spec.js';
import { plural } from '../../../program/words.js';
import { sumOf } from '../../../program/lists.js';
import type { FrameworkName } from '../../../build/settings.js';
import type { TestSite } from '../../../exec/programs/site.js';
import { JobError } from '../../../system/errors.js';
import type { Progress } from '../../../system/progress.js';

interface PublishInput {
  readonly spec: ApiSpec;
  readonly site: TestSite;
  readonly available: Available | undefined;
  /** Whether a flag or a setting named the framework. */
  readonly isAskedFor: boolean;
  /** Whole programs that are written as they are, by their paths in a plain suite. */
  readonly witnesses: Suite['files'];
  readonly progress: Progress;
}

export interface Published extends Ported {
  readonly framework: FrameworkName;
  readonly assertions: number;
}

async function inFramework(
  { spec, site, available, isAskedFor, progress }: PublishInput,
  verified: Verified,
): Promise<Omit<Published, 'assertions'>> {
  const plain = { ...verified, plain: verified.suite, framework: 'plain' } as const;
  if (!available) return plain;
  const { title, name } = available.framework;
  progress.status(`Compiling and running the suite with ${title}`);
  try {
    const ported = await port(spec, site, available, verified);
    const lost = ported.dropped.slice(verified.dropped.length);
    // A framework that was only detected is given up if it costs half of the tests. One that was asked for, only if it costs all.
    if (lost.length > 0 && lost.length >= verified.suite.tests.length / (isAskedFor ? 1 : 2))
      throw new JobError(
        `The tests cannot be written for ${title}, since ${lost[0]?.reason}`,
        'Use --framework plain.',
      );
    if (lost.length > 0)
      progress.note(`Dropped ${plural(lost.length, 'test')} with ${title}, the first since ${lost[0]?.reason}`);
    return { ...ported, framework: name };
  } catch (error) {
    if (isAskedFor || !(error instanceof JobError)) throw error;
    progress.note(`The suite will be plain. ${error.message}`);
    return plain;
  }
}

export async function publish(input: PublishInput, verified: Verified): Promise<Published> {
  const { site, witnesses, progress } = input;
  const result = await inFramework(input, verified);
  const suite = await formatSuite(site, result.suite, (line) => progress.note(line));
  const placed = Object.entries(witnesses).map(([path, text]): [string, string] => [
    result.framework === 'plain' || path.includes('/') ? path : `${PROGRAMS_FOLDER}/${path}`,
    text,
  ]);
  return {
    ...result,
    assertions: sumOf(suite.tests, (test) => test.assertions),
    suite: { ...suite, files: { ...suite.files, ...Object.fromEntries(placed) } },
  };
}
