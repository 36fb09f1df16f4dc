// The user's own bug types, from the file that --spec names.
import { existsSync } from 'node:fs';
import { z } from 'zod';
import { formatVersion } from '../../../build/settings.js';
import { readToml } from '../../../build/toml.js';
import { UsageError } from '../../../system/errors.js';
import type { BugSpecification } from './bug-type.js';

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
