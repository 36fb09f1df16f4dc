import { operands } from '../../../source/syntax-tree.js';
import { type BugType, nodesOf, replacing } from './bug-type.js';

export const SKIPPED_COUNTER: BugType = {
  id: 'skipped-counter',
  title: 'Skipped Aggregation Counter',
  category: 'Logic',
  description: 'One path does its work, and leaves the count or the total as it was.',
  sitesIn: (routine) =>
    nodesOf(routine, /^expression_statement$/).flatMap((statement) => {
      const [change] = operands(statement);
      const counts =
        change?.type === 'update_expression' ||
        (/^[-+]=$/.test(change?.operator ?? '') && !/["']/.test(statement.text));
      return counts ? replacing(routine, statement, '') : [];
    }),
};
