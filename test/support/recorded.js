import { readFileSync } from 'node:fs';
import { parse } from 'devalue';
import { ApiSpec } from '../../src/program/api-spec.js';
import { packageFile } from '../../src/system/files.js';

/**
 * What Holdfast read and learned of a test library, for tests that have no compiler. scripts/record.js writes it.
 * `guessed` is the spec before any experiment and `spec` the one after. `runs` are sequences with their traces.
 */
export function recorded(name) {
  const { api, guessed, learned, ...rest } = parse(readFileSync(packageFile(`test/recorded/${name}.devalue`), 'utf8'));
  return { api, guessed: new ApiSpec(api, guessed), spec: new ApiSpec(api, learned), ...rest };
}
