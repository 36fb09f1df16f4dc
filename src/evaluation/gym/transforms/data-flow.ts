// The operators that change the way by which values come to the bug.
import { operands } from '../../../source/syntax-tree.js';
import { isChanged, isScalar, usesOf, variablesAt } from '../source/variables.js';
import type { TransformOperator } from './operator.js';
import {
  bodyOf,
  expressionOf,
  getterFor,
  respelled,
  type FunctionTail,
  tailsOf,
  type ExtractableValue,
  valuesOf,
} from './extractable.js';
import { callOf, returning, type FunctionEditor, spanOf, unqualified } from './function-editor.js';

const MOST_BUNDLED = 6;

/** Moves the tail into a helper, which gets its parameters or its locals in one record. */
function bundle(editor: FunctionEditor, tail: FunctionTail | undefined, areParams: boolean): boolean {
  const fields = tail?.live.filter(({ isParam }) => isParam === areParams).slice(0, MOST_BUNDLED) ?? [];
  const names = fields.map(({ name }) => name);
  if (!tail || fields.length === 0 || !respelled(names, tail.statements, String)) return false;
  const [span, { result = '' }] = [spanOf(tail.statements), editor.host];
  const record = editor.addRecord(fields, names, span);
  const others = tail.live.filter((each) => !fields.includes(each));
  const body = bodyOf(
    editor,
    tail,
    respelled(names, tail.statements, (name) => record.there(name)),
  );
  const helper = { name: editor.names.helper('action'), result, params: [record.param, ...others], body };
  editor.addHelper(helper, span);
  editor.replace(
    span,
    `${record.made}\n${returning(result, callOf(helper, [record.argument, ...others.map(({ name }) => name)]))}`,
  );
  return true;
}

export const PARAMETER_BUNDLING: TransformOperator = {
  id: 'parameter-bundling',
  title: 'Parameter Bundling',
  description: 'Pack the arguments that the buggy code uses into a new private record, which a helper receives.',
  apply: (editor, bug) => bundle(editor, tailsOf(editor, bug)[0], true),
};

export const LOCAL_BUNDLING: TransformOperator = {
  id: 'local-bundling',
  title: 'Local State Bundling',
  description: 'Gather local variables into a new context object, which is handed to a helper that holds the bug.',
  apply: (editor, bug) =>
    bundle(
      editor,
      tailsOf(editor, bug).findLast(({ live }) => live.some(({ isParam }) => !isParam)),
      false,
    ),
};

/** A C++ object may have no default, or mind being copied. */
const fitsField = ({ language }: FunctionEditor, { type, canHoist }: ExtractableValue): boolean =>
  canHoist && (language !== 'c++' || isScalar(type));

export const INTERMEDIATE_STATE: TransformOperator = {
  id: 'intermediate-state',
  title: 'Intermediate State Passing',
  description: 'Keep a partial result near the bug in a new holder object, and read it back from there.',
  apply(editor, bug) {
    const value = valuesOf(editor, bug).find((each) => fitsField(editor, each));
    if (!value) return false;
    const field = { type: unqualified(value.type), name: editor.names.variable('value') };
    const holder = editor.addRecord([field], [], value.statement);
    editor.before(
      value.statement,
      `${holder.made}\n${holder.here(field.name)} = ${expressionOf(editor, value)};`.trimStart(),
    );
    editor.replace(value.node, holder.here(field.name));
    return true;
  },
};

export const CACHED_ACCESS: TransformOperator = {
  id: 'cached-access',
  title: 'Cached Value Access',
  description: 'Reach a derived value near the bug through a new accessor that remembers it.',
  apply(editor, bug) {
    const value = valuesOf(editor, bug).find((each) => each.inputs && fitsField(editor, each));
    if (!value) return false;
    const { names, language } = editor;
    const [truth, no, yes] =
      language === 'c' ? ['int', '0', '1'] : [language === 'java' ? 'boolean' : 'bool', 'false', 'true'];
    const [flag, kept] = [
      { type: truth, name: names.variable('flag') },
      { type: unqualified(value.type), name: names.variable('value') },
    ];
    const cache = editor.addRecord([flag, kept], language === 'c' ? [no] : [], value.statement);
    const getter = getterFor(editor, value);
    const fill = `${cache.there(kept.name)} = ${expressionOf(editor, value)};\n${cache.there(flag.name)} = ${yes};`;
    const body = `${editor.when(`!${cache.there(flag.name)}`, fill)}\nreturn ${cache.there(kept.name)};`;
    editor.addHelper({ ...getter, params: [cache.param, ...getter.params], body }, value.statement);
    editor.before(value.statement, cache.made);
    editor.replace(value.node, callOf(getter, [cache.argument, ...getter.params.map(({ name }) => name)]));
    return true;
  },
};

export const NESTED_ACCESS: TransformOperator = {
  id: 'nested-access',
  title: 'Nested Data Access',
  description: 'Turn a direct read of a value that the buggy code uses into a path through new wrapper objects.',
  apply(editor, bug, random) {
    const { body, params } = editor.host;
    const statements = operands(body).filter(({ end }) => end >= bug.end);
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
    const core = editor.addRecord([editor.carried({ name, type })], [name], first);
    const wrapper = editor.addRecord([core.param], [core.argument], first);
    editor.before(first, `${core.made}\n${wrapper.made}`);
    for (const use of respelled([name], statements, () => wrapper.here(core.there(name))) ?? [])
      editor.replace(use, use.text);
    return true;
  },
};

export const PIPELINE_SPLIT: TransformOperator = {
  id: 'pipeline-split',
  title: 'Pipeline Stage Split',
  description: 'Cut the function that holds the bug into two private stages, the first of which feeds the second.',
  apply(editor, bug, random) {
    const [whole, ...later] = tailsOf(editor, bug);
    const tail = random.pick(later.filter(({ moved }) => moved.length === 0));
    if (!whole || !tail || whole.head.length > 0) return false;
    const [span, { result = '' }] = [spanOf(whole.statements), editor.host];
    const [one, two] = [editor.names.helper('action'), editor.names.helper('action')];
    const second = { name: two, result, params: tail.live, body: bodyOf(editor, tail) };
    const first = {
      name: one,
      result,
      params: whole.live,
      body: `${editor.lift(spanOf(tail.head))}\n${returning(result, callOf(second))}`,
    };
    editor.addHelper(second, span);
    editor.addHelper(first, span);
    editor.replace(span, returning(result, callOf(first)));
    return true;
  },
};
