// `llm` in summary.json: what the requests cost, and what came of them. docs/models.md and docs/unit.md define each figure.
import type { Client } from '../client/client.js';
import type { RequestCounts } from '../loop.js';

export class ProposalCounts {
  /** Answers to a request for a program. A repair counts with the answer that it repairs. */
  proposed = 0;
  compiled = 0;
  valid = 0;
  repaired = 0;
  lifted = 0;
  readonly contracts = { proposed: 0, kept: 0, grounded: 0 };
  readonly assertions = { proposed: 0, held: 0, documented: 0, refused: 0, refusedRepairs: 0 };
  /** The programs that were sent for invariants. */
  asserted = 0;
}

interface RequestFigures extends Readonly<RequestCounts> {
  readonly cached: number;
  readonly cost?: number;
  readonly warnings: readonly string[];
}

export interface UnitModelFigures extends RequestFigures {
  readonly cost: number;
  readonly proposed: number;
  readonly valid: number;
}

export interface ModelFigures extends RequestFigures, Omit<ProposalCounts, 'asserted'> {
  readonly models: readonly string[];
  readonly seconds: number;
  readonly compileRate: number;
  readonly executionRate: number;
  readonly assertionsPerSequence: number;
  /** The programs that are tests of the suite as they stand. */
  readonly published?: number;
  readonly rules: readonly string[];
}

const ratio = (part: number, whole: number): number => (whole === 0 ? 0 : Math.round((1000 * part) / whole) / 1000);

function requestsOf({
  budget: { requests, inputTokens, outputTokens },
  cached,
}: Client): Omit<RequestFigures, 'warnings'> {
  return { requests, cached, inputTokens, outputTokens };
}

function warningsOf({ lost, warnings, budget, cutShort }: Client): string[] {
  if (lost) return warnings;
  return [
    ...warnings,
    ...(cutShort > 0
      ? [`Time ran out with ${cutShort} of the requests unanswered. Give more --time or llm.grace.`]
      : []),
    ...(budget.spent === 'tokens' || budget.spent === 'cost' ? [`The limit on ${budget.spent} was reached.`] : []),
  ];
}

export function figuresOf(
  client: Client,
  { asserted, ...counts }: ProposalCounts,
  rules: readonly string[],
): ModelFigures {
  const { cost } = client.budget;
  return {
    models: [...new Set(Object.values(client.transports).map(({ name }) => name))],
    ...requestsOf(client),
    ...(cost > 0 && { cost: Math.round(cost * 1e6) / 1e6 }),
    seconds: Math.round(client.seconds * 10) / 10,
    ...counts,
    compileRate: ratio(counts.compiled, counts.proposed),
    executionRate: ratio(counts.valid, counts.proposed),
    assertionsPerSequence: ratio(counts.assertions.held, asserted),
    rules,
    warnings: warningsOf(client),
  };
}

export function unitFiguresOf(
  client: Client,
  { proposed, passed }: { proposed: number; passed: number },
): UnitModelFigures {
  const {
    budget: { cost, spent },
    lost,
    lastFailure,
    cutPrompt,
  } = client;
  const warnings = [
    ...(spent ? [`the model's budget of ${spent} was spent`] : []),
    ...(cutPrompt ? [`an answer was dropped, and prompts were shortened: ${cutPrompt.cause}`] : []),
    ...(lost ? [`the model was lost: ${lost.cause}`] : lastFailure ? [`a request failed: ${lastFailure.cause}`] : []),
  ];
  return { ...requestsOf(client), cost, proposed, valid: passed, warnings };
}
