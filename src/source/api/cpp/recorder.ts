// A subclass that stands in for the user's implementation of an interface, and logs each call that it gets.
import { type ApiFunction, declare, isNumber, isText } from '../../../program/api.js';
import { INT } from '../../../program/c-types.js';
import type { Classes } from './classes.js';
import { Helpers } from './helper.js';
import { byValue, type CppTypes } from './types.js';
import { childrenOf } from '../../cursors.js';
import { CursorKind } from '../../kinds.js';
import type { Cursor, Type } from '../../libclang.js';

function logged(types: CppTypes, type: Type, name: string): string | undefined {
  const param = types.param(type);
  if (param.kind === 'int') return `test_log_number(static_cast<long>(${name}));`;
  if (!isText(param) || !param.spelling.startsWith('const')) return undefined;
  // A plain pointer may come with a length, and have no end of its own.
  return param.cpp ? `test_log_text(${name}.data(), ${name}.size());` : undefined;
}

const ANSWER = 'test_answers++ != test_refused';

/** The lines of a method that logs its call. Undefined if it returns a reference, since it has no object to refer to. */
function override(types: CppTypes, method: Cursor): string[] | undefined {
  const { clang } = types;
  const result = types.result(clang.resultOf(method));
  const spelling = types.spellPortably(clang.resultOf(method));
  if (spelling.endsWith('&')) return undefined;
  const params = clang.parameters(method).map((param, index) => {
    const name = clang.name(param) || `arg${index + 1}`;
    const statement = logged(types, clang.typeOf(param), name);
    const type = { spelling: types.spellPortably(clang.typeOf(param)) };
    return { statement, text: statement ? declare(type, name).replace('& ', '&') : type.spelling };
  });
  const value =
    spelling === 'bool'
      ? ANSWER
      : isText(result)
        ? '""'
        : isNumber(result) && result.spelling === spelling && !('group' in result)
          ? '0'
          : '{}';
  const qualifiers = `${clang.query('CXXMethod_isConst', method) ? ' const' : ''}${/noexcept|throw\(\)/.test(clang.spelling(clang.typeOf(method))) ? ' noexcept' : ''}`;
  return [
    `${declare({ spelling }, clang.name(method))}(${params.map(({ text }) => text).join(', ')})${qualifiers} override {`,
    '    test_log_call();',
    `    test_log_name("${clang.name(method)}");`,
    ...params.flatMap(({ statement }) => (statement ? [`    ${statement}`] : [])),
    ...(spelling === 'void' ? [] : [`    return ${value};`]),
    '}',
  ];
}

function constructorOf(name: string, lines: readonly string[], refuses = false): ApiFunction {
  const definition = ['namespace {', ...lines, '} // namespace'];
  return new Helpers(name).construct(
    refuses ? 'new(int)' : 'new',
    refuses ? '($0)' : '()',
    refuses ? { refused_index: INT } : {},
    { ...byValue(name), cpp: { passing: 'value', spelling: name, definition } },
  );
}

/** The class that stands for a template's callable parameter. */
export const CALLABLE = 'RecordingCallable';
export const CALLABLE_LINES = [
  `struct ${CALLABLE} {`,
  '    template <class... Args> bool operator()(Args &&...) const {',
  '        test_log_call();',
  '        return true;',
  '    }',
  '};',
];
export const recordingCallable = (): ApiFunction => constructorOf(CALLABLE, CALLABLE_LINES);

/** The constructors of the recording subclass. A class that has data and is not abstract is no interface, and gets none. */
export function recorderFor(types: CppTypes, classes: Classes, name: string): ApiFunction[] {
  const { clang } = types;
  const cursor = classes.entries.get(name)?.cursor;
  if (!cursor) return [];
  const lineage = [
    cursor,
    ...classes.basesOf(clang.typeOf(cursor)).map((base) => clang.declaration(clang.canonical(base))),
  ];
  const isAbstract = clang.query('CXXRecord_isAbstract', cursor) !== 0;
  const virtuals = new Map<string, Cursor>();
  for (const method of lineage.flatMap((each) => childrenOf(clang, each, CursorKind.method))) {
    const key = `${clang.name(method)} ${clang
      .parameters(method)
      .map((param) => types.spell(clang.typeOf(param)))
      .join()} ${clang.query('CXXMethod_isConst', method)}`;
    if (clang.query('CXXMethod_isVirtual', method) && !virtuals.has(key)) virtuals.set(key, method);
  }
  const hasData = lineage.some((each) => childrenOf(clang, each, CursorKind.field).length > 0);
  const methods = [...virtuals.values()]
    .filter((each) => !isAbstract || clang.query('CXXMethod_isPureVirtual', each))
    .map((each) => override(types, each));
  if (methods.length === 0 || methods.includes(undefined) || (hasData && !isAbstract)) return [];
  const own = `Recording${clang.name(cursor)}`;
  const body = methods.flatMap((lines = []) => lines.map((line) => `    ${line}`));
  const answers = body.some((line) => line.includes(ANSWER));
  const lines = [
    `class ${own} : public ${name} {`,
    'public:',
    ...(answers
      ? [
          '    /* It answers false once, after so many times true. */',
          `    explicit ${own}(long refused_index = -1) : test_refused(refused_index), test_answers(0) {}`,
        ]
      : []),
    ...body,
    ...(answers ? ['', 'private:', '    long test_refused;', '    mutable long test_answers;'] : []),
    '};',
  ];
  return [constructorOf(own, lines), ...(answers ? [constructorOf(own, lines, true)] : [])];
}
