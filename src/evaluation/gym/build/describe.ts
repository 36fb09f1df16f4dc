// Writes a case's record and its execution context. An agent sees its report and the context, so those name no test.
import { extname } from 'node:path';
import { offsetOf } from '../../../program/text-edit.js';
import { contentId } from '../../../program/content-id.js';
import { plural } from '../../../program/words.js';
import { type CaseRecord, type GymCase, CONTEXT_FILE } from '../cases/case.js';
import type { OpenedProject } from '../cases/project.js';
import { routineAt } from '../source/routines.js';
import { bucketOf, type TestContext } from './contexts.js';
import type { InjectionCandidate } from './plan.js';
import { placeOf, type BugVersion } from './version.js';

/** `built-in`, `agent`, or the name of a model. */
export type CaseProvenance = Pick<CaseRecord, 'injected_by' | 'transformed_by'>;

interface AcceptedCase {
  readonly candidate: InjectionCandidate;
  readonly version: BugVersion;
  readonly context: TestContext;
  readonly symptom: string;
  readonly provenance: CaseProvenance;
}

export const caseIdOf = ({ project }: OpenedProject, { key }: InjectionCandidate): string =>
  `${project.name}-${contentId([project.id, key]).slice(0, 8)}`;

export function describeCase(opened: OpenedProject, accepted: AcceptedCase): Pick<GymCase, 'record' | 'context'> {
  const { adapter, parser, project } = opened;
  const { candidate, version, context, symptom, provenance } = accepted;
  const { specification, target } = candidate;
  const { file, line } = placeOf(version, project.root);
  const source = parser.read(file, version.buggy.get(file) ?? '');
  const host = source && routineAt(source, offsetOf(source.text, line + 1) - 1);
  const { id, files, group, launch } = context.test;
  const shared = {
    format: 1 as const,
    trace_id: contentId([project.id, context.functions.map(({ name }) => name)]).slice(0, 12),
    trace_bucket: bucketOf(context.functions.length),
    bug_related_files: [...version.buggy.keys()],
  };
  const where = `${host && !host.isLambda ? host.name : target.name}, at ${file}:${line}`;
  return {
    record: {
      ...{ ...shared, case_id: caseIdOf(opened, candidate), repo_id: project.id },
      ...{ pattern_id: specification.id, pattern_category: specification.category },
      ...{ transform_ids: [...version.operators], transform_depth: version.operators.length },
      official_test_path: files[0] ?? id,
      official_test_class: adapter.name === 'maven' ? (id.split('#')[0] ?? id) : id,
      verify_cmd: adapter.verifyCommand(context.test),
      module_root: adapter.name === 'maven' ? group : '.',
      oracle_type: /throws/.test(symptom)
        ? 'exception'
        : /crashes|ends the process/.test(symptom)
          ? 'crash'
          : 'assertion',
      expected_verify_rc: 1,
      execution_context_file: CONTEXT_FILE,
      language: source?.language ?? extname(file).slice(1),
      report: `${specification.title}. ${specification.description} The bug is in ${where}. When code that uses it meets the bug, ${symptom}.`,
      location: `${file}:${line}`,
      witness_path: adapter.witnessPath(file, context.test),
      ...provenance,
      test: { id, group, files: [...files], launch: launch && { ...launch, args: [...launch.args] } },
    },
    context: {
      ...shared,
      trace_summary: `${plural(context.functions.length, 'function')}, in the order of first entry, by a run that meets the bug`,
      methods: context.functions.map(({ name, file: own }) => ({ name, file: own })),
      anchors: [{ name: target.name, file: target.file }],
    },
  };
}
