// Calls that may show a finding's fault, though its oracle has no verdict on them. A test must not pin what they give.
import type { Step } from '../program/sequence.js';
import { MODEL, modelWith } from '../relations/models/model.js';
import { replayed } from './parting.js';
import type { Assessment } from './assess.js';
import type { TriageContext } from './reduce.js';
import { isShortcutKey } from './shortcuts/defect.js';

/** A model follows only some calls and sizes, and a short run does not force shortcuts or learn every law again. */
export async function isUnjudgedIn(
  context: TriageContext,
  { rule, key, functions: [faulty] }: Pick<Assessment, 'rule' | 'key' | 'functions'>,
  steps: readonly Step[],
): Promise<boolean> {
  const calls = steps.filter(({ op }) => op === faulty);
  if (calls.length === 0) return false;
  if (!rule) return isShortcutKey(key) || key.startsWith(`${MODEL}(`);
  const model = rule.relation === MODEL ? modelWith(context.oracles.traits, rule.members[0]) : undefined;
  // Nearly every test of the type calls its plainest adder.
  if (!model || model.behaviours[0].name === faulty) return false;
  const followed = await replayed(context, model, steps);
  return followed.filter(({ call, mismatch }) => call.step.op === faulty && !mismatch).length < calls.length;
}
