import { statSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Api } from '../program/api.js';
import { contentId } from '../program/content-id.js';
import { LIMITS } from '../program/limits.js';
import { plural } from '../program/words.js';
import type { Library } from '../project/library.js';
import { SETTINGS_FILE } from '../project/settings.js';
import { buildVariant, definedSymbols } from '../project/variants.js';
import { cached } from '../system/cache.js';
import { JobError } from '../system/errors.js';
import { packageFile } from '../system/files.js';
import type { Machine } from '../system/machine.js';
import { release } from '../system/release.js';
import type { Answer, Question } from './reader-process.js';

const NAME_THE_HEADERS = `Name the public headers as \`headers\` under [build] in ${SETTINGS_FILE}.`;

const NAME_FEWER = `Take a part at a time, by naming some \`headers\` under [build] in ${SETTINGS_FILE}.`;

/** Runs the reader-process of a folder of src/, which uses libclang. */
export async function askReader<T>(folder: string, question: unknown): Promise<T> {
  // A process that was started without V8's optimiser passes that on.
  const reader = await execa(
    process.execPath,
    [
      ...process.execArgv.filter((flag) => flag === '--no-opt'),
      packageFile(`dist/joined/${folder.replace('/', '-')}.js`),
    ],
    {
      input: JSON.stringify(question),
      // Node takes a tenth of a second to load these, and the reader makes no request.
      env: { NODE_EXTRA_CA_CERTS: undefined },
      reject: false,
      timeout: 600_000,
    },
  );
  if (reader.failed)
    throw new JobError(
      `libclang could not read the library: ${/^\w*Error: .*/m.exec(reader.stderr)?.[0] ?? reader.shortMessage}`,
      'Run `holdfast doctor`.',
    );
  return JSON.parse(reader.stdout) as T;
}

async function ask(question: Question): Promise<Api> {
  const answer = await askReader<Answer>('api', question);
  const count = 'api' in answer ? answer.api.functions.length : 'functions' in answer ? answer.functions : 0;
  if (count > LIMITS.functions)
    throw new JobError(
      `The API has ${plural(count, 'function')}, and Holdfast takes at most ${LIMITS.functions.toLocaleString('en')}.`,
      NAME_FEWER,
    );
  if ('api' in answer) return answer.api;
  throw new JobError(
    `No public header compiles by itself: ${'error' in answer && answer.error.replaceAll(`${question.library.root}/`, '')}`,
    NAME_THE_HEADERS,
  );
}

export async function readApi(machine: Machine, library: Library): Promise<Api> {
  if (library.headers.length === 0)
    throw new JobError('No API was found: the library has no public header.', NAME_THE_HEADERS);
  const bytes = library.headers.reduce((sum, { file }) => sum + statSync(file).size, 0);
  if (bytes > LIMITS.headerBytes)
    throw new JobError(
      `The public headers hold ${Math.ceil(bytes / 2 ** 20)} MiB, and Holdfast reads at most ${LIMITS.headerBytes / 2 ** 20}.`,
      NAME_FEWER,
    );
  const key = contentId([release().fingerprints.api, library.headers, library.includes, library.showsInternals]);
  const api = await cached(join(library.home, `api-${key}`), async () => {
    const linked = await definedSymbols(machine, library, await buildVariant(machine, library, 'sanitized'));
    return ask({ library, toolchain: machine.toolchain, linked: [...linked] });
  });
  if (api.functions.length > 0) return api;
  throw new JobError(
    `No API was found: the library defines no function that is declared in ${api.includes.join(', ')}.`,
    NAME_THE_HEADERS,
  );
}
