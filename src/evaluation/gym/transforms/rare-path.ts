import type { Random } from '../../../program/random.js';
import { identifiersIn } from '../../../program/words.js';
import type { SourceLanguage } from '../source/parser.js';
import { markBug } from '../source/template.js';
import { isPointer, isScalar, isWholeNumber, type DeclaredVariable, variablesAt } from '../source/variables.js';
import type { TransformOperator } from './operator.js';

const CONDITIONS = 3;

/** Conditions on a variable, each safe to evaluate once those before it hold. Most inputs meet them, since the witness has to. */
function conditionsOn({ name, type = '' }: DeclaredVariable, language: SourceLanguage, random: Random): string[] {
  const most = random.pick([24, 48, 100, 120]);
  const sized = (size: string, isEmpty: string): string[] => [
    `!${name}.${isEmpty}`,
    `${name}.${size} < ${most}`,
    `${name}.${size} != ${random.between(3, 9)}`,
  ];
  if (isWholeNumber(type))
    return random.shuffled([
      `${name} < ${most}`,
      `${name} != ${random.between(3, 9)}`,
      `${name} % ${random.between(5, 9)} != 4`,
    ]);
  if (isPointer(type)) return [`${name} != ${language === 'c' ? 'NULL' : 'nullptr'}`];
  if (language !== 'java')
    return /\bstd::(string|vector|map|set|list|deque)\b/.test(type) ? sized('size()', 'empty()') : [];
  if (isScalar(type)) return [];
  const known = `${name} != null`;
  if (type === 'String') return [known, ...sized('length()', 'isEmpty()')];
  if (type.endsWith('[]')) return [known, `${name}.length > 0`, `${name}.length < ${most}`];
  return /^\w*(List|Set|Map|Collection)</.test(type) ? [known, ...sized('size()', 'isEmpty()')] : [known];
}

export const RARE_PATH: TransformOperator = {
  id: 'rare-path',
  title: 'Rare Input Path Conditioning',
  description: 'Let the bug act only when three or more conditions on the inputs hold, all of which the test meets.',
  apply(editor, bug, random) {
    const { host, language } = editor;
    const { kind, clean, buggy } = bug;
    // A check that the bug drops must not come back as a condition.
    const dropped = /null/i.test(clean) || buggy === '' ? identifiersIn(clean.split(/[{;]/)[0] ?? '') : [];
    const all = random
      .shuffled(variablesAt(host.body, host.params, bug))
      .filter(({ name, isParam, value }) => (isParam || value) && !dropped.includes(name))
      .map((variable) => conditionsOn(variable, language, random));
    const conditions = [0, 1, 2, 3].flatMap((rank) => all.flatMap((own) => own[rank] ?? [])).slice(0, CONDITIONS);
    if (conditions.length < CONDITIONS || clean === buggy) return false;
    const condition = conditions.join(' && ');
    const lines = (code: string): string => code.replaceAll(`\n${editor.indentAt(bug)}`, '\n');
    const rare =
      kind === 'expression'
        ? `(${condition} ? ${lines(buggy)} : ${lines(clean)})`
        : buggy === ''
          ? editor.when(`!(${condition})`, lines(clean))
          : `${editor.when(condition, lines(buggy))} ${editor.when('', lines(clean)).replace('if ()', 'else')}`;
    editor.replace(bug, markBug({ kind, clean: lines(clean), buggy: rare }));
    return true;
  },
};
