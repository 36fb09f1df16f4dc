// The schema of holdfast.contracts.toml.
import { z } from 'zod';
import { GROUNDS } from '../program/ground.js';
import { formatVersion } from '../build/settings.js';
import { readToml, type TomlFile } from '../build/toml.js';
import { userFile } from '../build/user-files.js';

export const CONTRACTS_FILE = 'holdfast.contracts.toml';

const MOST_PER_FUNCTION = 16;
const note = z.string().optional();
const entry = z.union(
  [
    z.string().transform((that) => ({ that, ground: undefined })),
    z.strictObject({ that: z.string(), ground: z.enum([...GROUNDS, 'experiment']).optional(), evidence: note }),
  ],
  'expected a condition in quotes, or a table with `that`, `ground` and `evidence`',
);

const verdict = z.strictObject({
  id: z.string().regex(/^[a-z0-9][a-z0-9-]*$/, 'expected the id of a finding'),
  verdict: z.enum(['known', 'wrong', 'fixed']),
  why: z.string(),
  rule: note,
  also: z.array(z.string()).optional(),
  witness: note,
});

const schema = z.strictObject({
  format: formatVersion,
  functions: z
    .record(
      z.string(),
      z.strictObject({
        requires: z.array(entry).max(32).default([]),
        ensures: z.array(entry).max(MOST_PER_FUNCTION).default([]),
        nullable: z.array(z.string()).default([]),
        drop: z.array(z.string()).default([]),
      }),
    )
    .default({}),
  relations: z
    .array(
      z.strictObject({
        kind: z.string(),
        functions: z.array(z.string()).min(1),
        holds: z.boolean().default(true),
        evidence: note,
      }),
    )
    .default([]),
  verdicts: z.array(verdict).default([]),
});

export type UserContracts = TomlFile<z.infer<typeof schema>>;
export type Verdict = z.infer<typeof verdict>;

export function loadUserContracts(folder: string): UserContracts {
  return readToml(userFile(folder, CONTRACTS_FILE), schema);
}

/** By id. Of two verdicts on one finding, the later counts. */
export const verdictsOf = ({ value }: UserContracts): ReadonlyMap<string, Verdict> =>
  new Map(value.verdicts.map((each) => [each.id, each]));
