// summary.json of a `run`, which is also what --json prints.
import type { FrameworkName } from '../build/settings.js';
import type { Suite } from '../emit/suite.js';
import type { Failure } from '../exec/programs/protocol.js';
import type { ModelFigures } from '../llm/tasks/figures.js';
import { type Ground, GROUNDS } from '../program/ground.js';
import type { Coverage } from '../program/share.js';
import type { ListName } from '../store/finding-record.js';
import type { NeverRun, ReportedProperty } from '../store/run-record.js';
import type { Skipped } from '../suite/check/files.js';
import type { AddedCoverage } from '../suite/mutants/missing.js';
import type { Unreached } from '../suite/unreached.js';
import type { ReportedFinding } from './data.js';

export type ListedFinding = Pick<
  ReportedFinding,
  'id' | 'kind' | 'functions' | 'reason' | 'confidence' | 'reasons' | 'witness' | 'remark'
>;

export function listedFinding(finding: ReportedFinding): ListedFinding {
  const { id, kind, functions, reason, confidence, reasons, witness, remark } = finding;
  return { id, kind, functions, reason, confidence, reasons, witness, remark };
}

/** Each list of findings, with only the fields that a summary shows. */
export const listedFindings = ({
  findings,
  doubtful,
  known,
}: Readonly<Record<ListName, readonly ReportedFinding[]>>): Pick<Summary, ListName> => ({
  findings: findings.map(listedFinding),
  doubtful: doubtful.map(listedFinding),
  known: known.map(listedFinding),
});

/** Of --strengthen and --only-missing. */
export interface MutationFigures {
  readonly strengthened?: {
    readonly mutants: number;
    readonly killedBefore: number;
    readonly killed: number;
    readonly tests: number;
    readonly heldOut: number;
  };
  readonly missing?: AddedCoverage;
}

export interface Summary extends MutationFigures {
  readonly format: 1;
  readonly api: { readonly functions: number; readonly called: number };
  readonly sequences: { readonly run: number; readonly kept: number };
  readonly tests: number;
  /** Those of them that this run wrote. The others are of the suite that it extended. */
  readonly added: number;
  readonly assertions: number;
  /** The suite's invariants, by their ground. */
  readonly grounds: Readonly<Record<Ground, number>>;
  readonly coverage: Coverage;
  readonly findings: readonly ListedFinding[];
  /** These two lists do not set the exit code. */
  readonly doubtful: readonly ListedFinding[];
  readonly known: readonly ListedFinding[];
  /** Of the suite that was there before, as `check` gives them. The failures set the exit code. */
  readonly failures: readonly Failure[];
  readonly skipped: readonly Skipped[];
  readonly seconds: { readonly build: number; readonly search: number; readonly finish: number };
  readonly seed: number;
  /** Relative to the output folder. */
  readonly suite: string;
  readonly framework: FrameworkName;
  readonly interrupted: boolean;
  readonly files: Readonly<Record<string, Coverage>>;
  readonly unreached: readonly Unreached[];
  /** The functions with a body, public or not, that no test runs. */
  readonly neverRun: readonly NeverRun[];
  /** Only where the library has a file of properties. */
  readonly properties?: readonly ReportedProperty[];
  /** Only where a model or an agent took part. */
  readonly llm?: ModelFigures;
}

export function countGrounds({ tests }: Suite): Summary['grounds'] {
  const all = tests.flatMap(({ test }) =>
    test.kind === 'sequence' ? test.invariants.map(({ ground }) => ground) : (test.grounds ?? []),
  );
  return Object.fromEntries(
    GROUNDS.map((ground) => [ground, all.filter((each) => each === ground).length]),
  ) as Summary['grounds'];
}
