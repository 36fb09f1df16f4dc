// The verdicts of one agent in one setting, as they are stored while it runs and afterwards.
import { existsSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { z } from 'zod';
import { contentId } from '../../../program/content-id.js';
import { asJson, readStored } from '../../../store/json.js';
import { syncTree, writeAtomically, writeFiles } from '../../../system/files.js';
import type { CaseRecord } from '../cases/case.js';
import { OUTCOMES } from '../judge/judge.js';
import { type FileTexts, writeTexts } from '../source/files.js';
import { byEachGrouping, counted, type Grouping, type ValidationRate, scoreOf } from './groups.js';

const EVALUATIONS = 'evaluations';
const RESULTS_FILE = 'results.json';

const settingSchema = z.object({
  agent: z.string(),
  context: z.boolean(),
  seconds: z.number(),
  attempts: z.number(),
});
const resultSchema = z.object({
  outcome: z.enum(OUTCOMES),
  detail: z.string().optional(),
  attempts: z.number(),
  seconds: z.number(),
  timedOut: z.boolean(),
});
const schema = z.object({
  format: z.literal(1),
  setting: settingSchema,
  isFinished: z.boolean(),
  results: z.record(z.string(), resultSchema),
});

export type AgentSetting = z.infer<typeof settingSchema>;
type CaseResult = z.infer<typeof resultSchema>;
export type Evaluation = z.infer<typeof schema>;

export interface AgentScores extends ValidationRate {
  readonly setting: AgentSetting;
  readonly outcomes: Readonly<Record<string, number>>;
  readonly by: Readonly<Record<Grouping, Record<string, ValidationRate>>>;
}

export interface ScoredCase {
  readonly result: CaseResult;
  /** The test files and the output of the agent's last attempt. */
  readonly submitted: FileTexts;
  readonly output: string;
}

function loadEvaluation(folder: string): Evaluation | undefined {
  const path = join(folder, RESULTS_FILE);
  return existsSync(path) ? readStored(path, schema, 'Delete it, and that agent is scored again.') : undefined;
}

/** The folder of one agent and setting. It takes up the results of an evaluation that was cut short. */
export class EvaluationStore {
  /** From the output folder. */
  readonly folder: string;
  readonly results: Map<string, CaseResult>;
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly out: string,
    private readonly setting: AgentSetting,
    casesFolder: string,
  ) {
    this.folder = join(EVALUATIONS, contentId([setting, casesFolder]).slice(0, 10));
    const earlier = loadEvaluation(join(out, this.folder));
    this.results = new Map(Object.entries(earlier && !earlier.isFinished ? earlier.results : {}));
  }

  async add(caseId: string, { result, submitted, output }: ScoredCase): Promise<void> {
    const kept = join(this.out, this.folder, caseId);
    await rm(kept, { recursive: true, force: true });
    await writeFiles(kept, { 'output.txt': output });
    await writeTexts(join(kept, 'tests'), submitted);
    await syncTree(kept);
    this.results.set(caseId, result);
    await this.save(false);
  }

  save(isFinished: boolean): Promise<Evaluation> {
    return this.inTurn(async () => {
      const results = Object.fromEntries([...this.results].sort(([a], [b]) => (a < b ? -1 : 1)));
      const evaluation = { format: 1, setting: this.setting, isFinished, results } as const;
      await writeAtomically(join(this.out, this.folder, RESULTS_FILE), asJson(evaluation));
      return evaluation;
    });
  }
}

export function scoresOf({ setting: own, results }: Evaluation, records: readonly CaseRecord[]): AgentScores {
  const outcomes = new Map(Object.entries(results).map(([id, { outcome }]) => [id, outcome]));
  const scored = records.filter(({ case_id }) => outcomes.has(case_id));
  const score = (group: readonly CaseRecord[]): ValidationRate =>
    scoreOf(group.map(({ case_id }) => outcomes.get(case_id) === 'validated'));
  return {
    ...score(scored),
    setting: own,
    outcomes: counted(scored.flatMap(({ case_id }) => outcomes.get(case_id) ?? [])),
    by: byEachGrouping(scored, score),
  };
}

/** The scores of each finished evaluation in the output folder that has scored any of these cases. */
export function allScores(out: string, records: readonly CaseRecord[]): AgentScores[] {
  const folder = join(out, EVALUATIONS);
  const nameOf = ({ setting: { agent, context } }: AgentScores): string => `${agent} ${context}`;
  return (existsSync(folder) ? readdirSync(folder) : [])
    .flatMap((name) => loadEvaluation(join(folder, name)) ?? [])
    .filter(({ isFinished }) => isFinished)
    .map((each) => scoresOf(each, records))
    .filter(({ cases }) => cases > 0)
    .sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
}
