// The bug types that a build is asked for: the built-in ones, or those of a specification file.
import { existsSync } from 'node:fs';
import { z } from 'zod';
import { formatVersion } from '../../../build/settings.js';
import { readToml } from '../../../build/toml.js';
import { UsageError } from '../../../system/errors.js';
import type { BugSpecification } from '../bugs/bug-type.js';

const text = z.string('expected text').trim().min(1, 'expected text that is not empty');
const schema = z.strictObject({
  format: formatVersion,
  bug: z
    .array(
      z.strictObject({
        id: z.string('expected text').regex(/^[a-z][a-z\d-]*$/, 'expected small letters, digits and hyphens'),
        title: text,
        category: text,
        description: text,
        symptom: text.optional(),
      }),
      'expected at least one [[bug]] table',
    )
    .min(1, 'expected at least one [[bug]] table')
    .refine((bugs) => new Set(bugs.map(({ id }) => id)).size === bugs.length, 'two bugs have the same id'),
});

export function readSpecifications(file: string): BugSpecification[] {
  if (!existsSync(file)) throw new UsageError(`--spec: there is no file ${file}`, 'docs/gym.md shows one.');
  return readToml(file, schema, 'gym').value.bug.map(({ symptom, ...rest }) => ({
    ...rest,
    symptom: symptom === undefined ? undefined : new RegExp(symptom.replace(/\W/g, '\\$&')),
  }));
}

/** The items of a flag such as `--types a,b`, or else `usual`. */
export function chosen<T extends string>(
  name: string,
  typed: string | undefined,
  known: readonly T[],
  usual = known,
): T[] {
  const items = typed?.split(',').map((each) => each.trim()) ?? usual;
  const wrong = items.find((item) => !known.some((each) => each === item));
  if (wrong === undefined) return known.filter((each) => items.includes(each));
  throw new UsageError(`--${name}: "${wrong}" is unknown.`, `Give any of ${known.join(', ')}, with commas between.`);
}
