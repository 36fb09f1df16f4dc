// What a library means a call to do. An experiment that sees otherwise has found a bug, and not a rule.
import type { Callable } from '../../program/api-spec.js';
import type { ParamFacts } from '../../program/code-facts.js';

export const factsOf = ({ operation }: Callable, index: number): ParamFacts =>
  (operation.kind === 'call' ? operation.source.code?.params[index] : undefined) ?? { checks: [] };
