// Says whose assertion each failure is, and groups the failures by their likely cause.
import type { Failure } from '../../exec/programs/protocol.js';
import { type ApiFunction, pointee } from '../../program/api.js';
import { ownName } from '../../program/cpp-name.js';
import { readApi } from '../../source/api/read.js';
import { assertionAt, assertionsIn } from '../../suite/update/assertions.js';
import { type Cause, causesOf } from '../../suite/update/causes.js';
import { Provenance } from '../../suite/update/provenance.js';
import { testsIn } from '../../suite/update/test-file.js';
import { JobError } from '../../system/errors.js';
import type { Project } from '../stages/build.js';
import type { OpenSuite } from './suite.js';

/** Tells the functions that change none of their arguments, by their types. Headers that cannot be read have failed the tests already. */
async function readOnlyIn({ machine, library }: Project): Promise<(name: string) => boolean> {
  const api = await readApi(machine, library).catch((error: unknown) => {
    if (!(error instanceof JobError)) throw error;
  });
  const writes = ({ params }: ApiFunction): boolean =>
    params.length === 0 || params.some(({ type }) => pointee(type)?.isConst === false);
  const writers = new Set(api?.functions.filter(writes).map(({ name }) => ownName(name)));
  return (name) => api !== undefined && !writers.has(name);
}

/** An assertion with no ground in a comment was observed, unless it is the user's own. */
function withAuthor(failure: Failure, sources: ReadonlyMap<string, string>, provenance: Provenance): Failure {
  if (failure.kind === 'fault' || !provenance.of(failure.file, failure.test)?.added?.size) return failure;
  const source = sources.get(failure.file) ?? '';
  const assertion = assertionAt(assertionsIn(source), failure.line);
  const test = testsIn(source).find(({ name }) => name === failure.test);
  const isUsers =
    test && assertion && !assertion.note && !provenance.wrote(failure.file, source, test, assertion.start);
  return isUsers ? { ...failure, ground: 'you wrote or changed it' } : failure;
}

interface ExplainInput extends Pick<OpenSuite, 'project' | 'sources' | 'provenance' | 'isOfLibrary'> {
  readonly outcome: { readonly failures: readonly Failure[] };
}

export async function explainFailures(input: ExplainInput): Promise<{ failures: Failure[]; causes: Cause[] }> {
  const { project, sources, provenance, isOfLibrary, outcome } = input;
  const failures = outcome.failures.map((each) => withAuthor(each, sources, provenance));
  if (failures.length === 0) return { failures, causes: [] };
  return { failures, causes: causesOf(failures, sources, { isOfLibrary, isReadOnly: await readOnlyIn(project) }) };
}
