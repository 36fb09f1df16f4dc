// Asks the reader for a library's public API, and refuses one that is empty or too large.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Api } from '../../program/api.js';
import { LIMITS } from '../../program/limits.js';
import { plural } from '../../program/words.js';
import { sumOf } from '../../program/lists.js';
import { compileProperties } from '../../build/compile-properties.js';
import type { Library } from '../../build/library.js';
import { SETTINGS_FILE } from '../../build/settings.js';
import { buildVariant, definedSymbols } from '../../build/variants.js';
import { cached } from '../../system/cache.js';
import { JobError } from '../../system/errors.js';
import type { Machine } from '../../system/machine.js';
import { askReader } from '../ask-reader.js';
import { withCodeFacts } from '../code/read.js';

const NAME_THE_HEADERS = `Name the public headers as \`headers\` under [build] in ${SETTINGS_FILE}.`;

const NAME_FEWER = `Take a part at a time, by naming some \`headers\` under [build] in ${SETTINGS_FILE}.`;

const tooManyFunctions = (count: number): JobError =>
  new JobError(
    `The API has ${plural(count, 'function')}, and Holdfast takes at most ${LIMITS.functions.toLocaleString('en')}.`,
    NAME_FEWER,
  );

/** `withProperties` adds the user's properties, and throws if they do not compile. */
export async function readApi(machine: Machine, project: Library, withProperties = false): Promise<Api> {
  // What is read of the library itself stays in the cache when only a property is edited.
  const library = { ...project, properties: undefined };
  if (library.headers.length === 0)
    throw new JobError('No API was found: the library has no public header.', NAME_THE_HEADERS);
  const bytes = sumOf(library.headers, ({ file }) => statSync(file).size);
  if (bytes > LIMITS.headerBytes)
    throw new JobError(
      `The public headers hold ${Math.ceil(bytes / 2 ** 20)} MiB, and Holdfast reads at most ${LIMITS.headerBytes / 2 ** 20}.`,
      NAME_FEWER,
    );
  const linked = await cached(join(library.home, 'symbols'), async () => [
    ...(await definedSymbols(machine, library, await buildVariant(machine, library, 'sanitized'))),
  ]);
  if (withProperties) await compileProperties(machine, project);
  const answer = await askReader(machine, library, 'api', { library: withProperties ? project : library, linked });
  if (answer.kind === 'too-large') throw tooManyFunctions(answer.functions);
  if (answer.kind === 'no-header-compiles')
    throw new JobError(
      `No public header compiles by itself: ${answer.error.replaceAll(`${library.root}/`, '')}`,
      NAME_THE_HEADERS,
    );
  const { properties, ...api } = answer.api;
  if (api.functions.length > LIMITS.functions) throw tooManyFunctions(api.functions.length);
  if (api.functions.length > 0)
    return { ...(await withCodeFacts(machine, library, api)), ...(properties && { properties }) };
  throw new JobError(
    `No API was found: the library defines no function that is declared in ${api.includes.join(', ')}.`,
    NAME_THE_HEADERS,
  );
}
