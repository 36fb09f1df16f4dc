// The schema of holdfast.toml, and the flags that override it.
import { availableParallelism } from 'node:os';
import { z } from 'zod';
import { type LlmFlags, llmSchema, withLlmFlags } from './llm-settings.js';
import { readToml, type TomlFile } from './toml.js';
import { userFile } from './user-files.js';
import { duration, flag, truth, whole } from './values.js';

export const SETTINGS_FILE = 'holdfast.toml';
const BUILD_SYSTEMS = ['compile-commands', 'cmake', 'meson', 'configure', 'make', 'sources'] as const;
export type BuildSystemName = (typeof BUILD_SYSTEMS)[number];

export const FRAMEWORK_NAMES = ['plain', 'gtest', 'catch2', 'doctest'] as const;
export type FrameworkName = (typeof FRAMEWORK_NAMES)[number];

export const formatVersion = z
  .literal(1, {
    error: ({ input }) =>
      typeof input === 'number' && input > 1
        ? 'this release reads format 1, so a newer Holdfast wrote the file'
        : 'expected the number 1, without quotes',
  })
  .default(1);

const share = z.number().min(0).max(1);
const texts = z.array(z.string().regex(/^[^\0]+$/, 'expected text that is not empty'));

const search = z.strictObject({
  time: duration.default(60),
  runs: whole(1).optional(),
  seed: whole(0, 2 ** 32 - 1).default(1),
  jobs: whole(1, 1024).default(availableParallelism()),
  mix: share.default(0.1),
  ngram: whole(1, 4).default(3),
  epsilon: share.gt(0).default(0.01),
  least_alpha: share.default(0.5),
});

const suite = z.strictObject({
  max_tests: whole(1).optional(),
  promises_only: truth.default(false),
  framework: z.enum(FRAMEWORK_NAMES, `expected one of ${FRAMEWORK_NAMES.join(', ')}`).optional(),
});

const schema = z.strictObject({
  format: formatVersion,
  build: z
    .strictObject({
      name: z
        .string()
        .regex(/^[\w.+-]+$/, 'expected letters, digits and . + - _')
        .optional(),
      system: z.enum(BUILD_SYSTEMS).optional(),
      target: z.string().min(1, 'expected the name of a library target').optional(),
      options: texts.default([]),
      sources: texts.optional(),
      headers: texts.optional(),
      include: texts.default([]),
      defines: texts.default([]),
      libraries: texts.default([]),
      standard: z
        .string()
        .regex(
          /^(c|gnu)(89|90|99|11|17|18|2x|23|\+\+(98|03|11|14|17|20|2[abc]|23|26))$/,
          'expected a C or C++ standard, such as c89, gnu11 or c++17',
        )
        .optional(),
    })
    .prefault({}),
  functions: z.strictObject({ never_call: texts.default([]), never_pin: texts.default([]) }).prefault({}),
  properties: z.strictObject({ files: texts.default([]) }).prefault({}),
  search: search.prefault({}),
  suite: suite.prefault({}),
  unit: z.strictObject({ time_per_method: duration.default(5), guidelines: texts.default([]) }).prefault({}),
  llm: llmSchema.prefault({}),
});

export type Settings = z.infer<typeof schema> & { readonly locate: TomlFile<unknown>['locate'] };

export const MOST_TESTS = 1000;

/** Unless the user sets it, the cap grows with the edges that the search reached, so that a large library keeps its coverage. */
export function mostTests({ suite: { max_tests: chosen } }: Pick<Settings, 'suite'>, edges: number): number {
  return chosen ?? Math.min(MOST_TESTS, Math.max(300, Math.round(edges / 12)));
}

/** Command-line values, as typed. */
export interface Flags extends LlmFlags {
  readonly time?: string;
  readonly runs?: string;
  readonly seed?: string;
  readonly jobs?: string;
  readonly maxTests?: string;
  readonly framework?: string;
  readonly promisesOnly?: boolean;
  readonly sandbox?: string;
}

/** The library's holdfast.toml, with flags winning over it. */
export function loadSettings(folder: string, flags: Flags = {}): Settings {
  const { value, locate } = readToml(userFile(folder, SETTINGS_FILE), schema);
  return { ...withFlags(value, flags), locate };
}

/** Throws if one is wrong, whatever the project. */
export function checkFlags(flags: Flags): void {
  withFlags(schema.parse({}), flags);
}

function withFlags(value: z.infer<typeof schema>, flags: Flags): z.infer<typeof schema> {
  return {
    ...value,
    llm: withLlmFlags(value.llm, flags),
    search: {
      ...value.search,
      time: flag('time', flags.time, search.shape.time, value.search.time),
      runs: flag('runs', flags.runs, search.shape.runs, flags.time === undefined ? value.search.runs : undefined),
      seed: flag('seed', flags.seed, search.shape.seed, value.search.seed),
      jobs: flag('jobs', flags.jobs, search.shape.jobs, value.search.jobs),
    },
    suite: {
      max_tests: flag('max-tests', flags.maxTests, suite.shape.max_tests, value.suite.max_tests),
      promises_only: flags.promisesOnly ?? value.suite.promises_only,
      framework: flag('framework', flags.framework, suite.shape.framework, value.suite.framework),
    },
  };
}
