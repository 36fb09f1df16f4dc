// The verdicts of one agent in one setting, as they are stored while it runs and afterwards.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { readStored } from '../../../store/json.js';
import type { CaseRecord } from '../cases/case.js';
import { OUTCOMES } from '../judge/judge.js';
import { byEachGrouping, counted, type Grouping, type ValidationRate, scoreOf } from './groups.js';

export const EVALUATIONS = 'evaluations';
export const RESULTS_FILE = 'results.json';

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
export type CaseResult = z.infer<typeof resultSchema>;
export type Evaluation = z.infer<typeof schema>;

export interface AgentScores extends ValidationRate {
  readonly setting: AgentSetting;
  readonly outcomes: Readonly<Record<string, number>>;
  readonly by: Readonly<Record<Grouping, Record<string, ValidationRate>>>;
}

export function loadEvaluation(folder: string): Evaluation | undefined {
  const path = join(folder, RESULTS_FILE);
  return existsSync(path) ? readStored(path, schema, 'Delete it, and that agent is scored again.') : undefined;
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

/** Of each finished evaluation in the output folder that has scored any of these cases. */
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
