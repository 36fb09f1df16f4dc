// The operators that change the way by which values come to the bug.
import { operands } from '../../../source/syntax-tree.js';
import { isChanged, isScalar, usesOf, variablesAt } from '../source/variables.js';
import type { Operator } from './operator.js';
import { bodyOf, expressionOf, getterFor, respelled, type Tail, tailsOf, type Value, valuesOf } from './pieces.js';
import { callOf, returning, type Surgery, spanOf, unqualified } from './surgery.js';

const MOST_BUNDLED = 6;

/** Moves the tail into a helper, which gets its parameters or its locals in one record. */
function bundle(surgery: Surgery, tail: Tail | undefined, areParams: boolean): boolean {
  const fields = tail?.live.filter(({ isParam }) => isParam === areParams).slice(0, MOST_BUNDLED) ?? [];
  const names = fields.map(({ name }) => name);
  if (!tail || fields.length === 0 || !respelled(names, tail.statements, String)) return false;
  const [span, { result = '' }] = [spanOf(tail.statements), surgery.host];
  const record = surgery.addRecord(fields, names, span);
  const others = tail.live.filter((each) => !fields.includes(each));
  const body = bodyOf(
    surgery,
    tail,
    respelled(names, tail.statements, (name) => record.there(name)),
  );
  const helper = { name: surgery.names.helper('action'), result, params: [record.param, ...others], body };
  surgery.addHelper(helper, span);
  surgery.replace(
    span,
    `${record.made}\n${returning(result, callOf(helper, [record.argument, ...others.map(({ name }) => name)]))}`,
  );
  return true;
}

export const PARAMETER_BUNDLING: Operator = {
  id: 'parameter-bundling',
  title: 'Parameter Bundling',
  family: 'Data flow',
  description: 'Pack the arguments that the buggy code uses into a new private record, which a helper receives.',
  apply: (surgery, fork) => bundle(surgery, tailsOf(surgery, fork)[0], true),
};

export const LOCAL_BUNDLING: Operator = {
  id: 'local-bundling',
  title: 'Local State Bundling',
  family: 'Data flow',
  description: 'Gather local variables into a new context object, which is handed to a helper that holds the bug.',
  apply: (surgery, fork) =>
    bundle(
      surgery,
      tailsOf(surgery, fork).findLast(({ live }) => live.some(({ isParam }) => !isParam)),
      false,
    ),
};

/** A C++ object may have no default, or mind being copied. */
const fitsField = ({ language }: Surgery, { type, canHoist }: Value): boolean =>
  canHoist && (language !== 'c++' || isScalar(type));

export const INTERMEDIATE_STATE: Operator = {
  id: 'intermediate-state',
  title: 'Intermediate State Passing',
  family: 'Data flow',
  description: 'Keep a partial result near the bug in a new holder object, and read it back from there.',
  apply(surgery, fork) {
    const value = valuesOf(surgery, fork).find((each) => fitsField(surgery, each));
    if (!value) return false;
    const field = { type: unqualified(value.type), name: surgery.names.variable('value') };
    const holder = surgery.addRecord([field], [], value.statement);
    surgery.before(
      value.statement,
      `${holder.made}\n${holder.here(field.name)} = ${expressionOf(surgery, value)};`.trimStart(),
    );
    surgery.replace(value.node, holder.here(field.name));
    return true;
  },
};

export const CACHED_ACCESS: Operator = {
  id: 'cached-access',
  title: 'Cached Value Access',
  family: 'Data flow',
  description: 'Reach a derived value near the bug through a new accessor that remembers it.',
  apply(surgery, fork) {
    const value = valuesOf(surgery, fork).find((each) => each.inputs && fitsField(surgery, each));
    if (!value) return false;
    const { names, language } = surgery;
    const [truth, no, yes] =
      language === 'c' ? ['int', '0', '1'] : [language === 'java' ? 'boolean' : 'bool', 'false', 'true'];
    const [flag, kept] = [
      { type: truth, name: names.variable('flag') },
      { type: unqualified(value.type), name: names.variable('value') },
    ];
    const cache = surgery.addRecord([flag, kept], language === 'c' ? [no] : [], value.statement);
    const getter = getterFor(surgery, value);
    const fill = `${cache.there(kept.name)} = ${expressionOf(surgery, value)};\n${cache.there(flag.name)} = ${yes};`;
    const body = `${surgery.when(`!${cache.there(flag.name)}`, fill)}\nreturn ${cache.there(kept.name)};`;
    surgery.addHelper({ ...getter, params: [cache.param, ...getter.params], body }, value.statement);
    surgery.before(value.statement, cache.made);
    surgery.replace(value.node, callOf(getter, [cache.argument, ...getter.params.map(({ name }) => name)]));
    return true;
  },
};

export const NESTED_ACCESS: Operator = {
  id: 'nested-access',
  title: 'Nested Data Access',
  family: 'Data flow',
  description: 'Turn a direct read of a value that the buggy code uses into a path through new wrapper objects.',
  apply(surgery, fork, random) {
    const { body, params } = surgery.host;
    const statements = operands(body).filter(({ end }) => end >= fork.end);
    const [first] = statements;
    if (!first) return false;
    const steady = variablesAt(body, params, first).filter(
      ({ name, type, isParam, value }) =>
        type !== undefined &&
        (isParam || value) &&
        usesOf(name, [first]).length > 0 &&
        !isChanged(name, [body]) &&
        respelled([name], statements, String),
    );
    const { name, type } = random.pick(steady) ?? {};
    if (name === undefined || type === undefined) return false;
    const core = surgery.addRecord([surgery.carried({ name, type })], [name], first);
    const wrapper = surgery.addRecord([core.param], [core.argument], first);
    surgery.before(first, `${core.made}\n${wrapper.made}`);
    for (const use of respelled([name], statements, () => wrapper.here(core.there(name))) ?? [])
      surgery.replace(use, use.text);
    return true;
  },
};

export const PIPELINE_SPLIT: Operator = {
  id: 'pipeline-split',
  title: 'Pipeline Stage Split',
  family: 'Data flow',
  description: 'Cut the function that holds the bug into two private stages, the first of which feeds the second.',
  apply(surgery, fork, random) {
    const [whole, ...later] = tailsOf(surgery, fork);
    const tail = random.pick(later.filter(({ moved }) => moved.length === 0));
    if (!whole || !tail || whole.head.length > 0) return false;
    const [span, { result = '' }] = [spanOf(whole.statements), surgery.host];
    const [one, two] = [surgery.names.helper('action'), surgery.names.helper('action')];
    const second = { name: two, result, params: tail.live, body: bodyOf(surgery, tail) };
    const first = {
      name: one,
      result,
      params: whole.live,
      body: `${surgery.lift(spanOf(tail.head))}\n${returning(result, callOf(second))}`,
    };
    surgery.addHelper(second, span);
    surgery.addHelper(first, span);
    surgery.replace(span, returning(result, callOf(first)));
    return true;
  },
};
