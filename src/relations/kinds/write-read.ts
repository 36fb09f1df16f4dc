import type { Callable } from '../../program/api-spec.js';
import { binary, literal } from '../../program/expression.js';
import { type Arg, lengthOf, number, refAt, refIn, refTo, type Step, text, withArg } from '../../program/sequence.js';
import { checkSame } from '../compare.js';
import { areAlike } from '../dataflow.js';
import { usesObject } from '../paired-runs.js';
import { caveatAbout, ifSuccessKnown, implied, type Relation, unless } from '../relation.js';
import { need, type RelationTest } from '../relation-test.js';
import { fitsField } from '../stored.js';
import type { ApiTraits } from '../traits.js';

const MOST_VALUES = 5;
const BUFFER = 2048;

function isCounterpart(traits: ApiTraits, put: Callable, get: Callable): boolean {
  const [written, read] = [traits.dataflow(put), traits.dataflow(get)];
  const [value] = written.inputs;
  const options = written.inputs.slice(1);
  const isAlike =
    read.outputs.length === 1 &&
    (areAlike(value, read.outputs[0]) || (value?.kind === 'number' && read.outputs[0]?.type.kind === value.type.kind));
  return (
    isAlike &&
    options.length === read.inputs.length &&
    options.every((slot, index) => areAlike(slot, read.inputs[index]))
  );
}

function readerFor(traits: ApiTraits, put: Callable): Callable | undefined {
  return traits.memoized(`reader ${put.name}`, () => {
    const nouns = traits.nouns(put, 'puts', 'side');
    const isApart = (get: Callable): boolean =>
      traits.typeOf(get) !== undefined && opener(traits, traits.typeOf(get)) !== undefined;
    return traits.does(put, 'puts') && opener(traits, traits.typeOf(put))
      ? traits.calls.find(
          (get) =>
            traits.does(get, 'reads') &&
            traits.nouns(get, 'reads', 'side') === nouns &&
            isApart(get) &&
            isCounterpart(traits, put, get) &&
            (traits.typeOf(get) !== traits.typeOf(put) || mediumOf(opener(traits, traits.typeOf(get))) === 'file'),
        )
      : undefined;
  });
}

function mediumOf(maker: Callable | undefined): 'file' | 'buffer' | undefined {
  const roles = maker?.contract.roles ?? [];
  const styles = roles.flatMap((role) =>
    role.kind === 'bytes' ? [role.style] : role.kind === 'output' ? ['data'] : role.kind === 'number' ? ['number'] : [],
  );
  return styles.join() === 'path,mode'
    ? 'file'
    : styles.join() === 'data' && roles.some(({ kind }) => kind === 'length')
      ? 'buffer'
      : undefined;
}

/** The function that sets up a writer or reader of this type over a file or a buffer. */
function opener(traits: ApiTraits, type: string | undefined): Callable | undefined {
  return traits.memoized(`opener ${type}`, () =>
    traits.calls.find((each) => each.contract.yields.some((made) => made.type === type) && mediumOf(each)),
  );
}

/** Opens for writing the file that the sequence opened, or sets a writer over an empty buffer. */
function open(test: RelationTest, writing: Callable): Step {
  const [path] = test.inputs(need(test.before.find(({ op }) => op === writing.name)));
  if (mediumOf(writing) === 'file') return test.call(writing, undefined, [need(path), { arg: text('wb') }]);
  return test.add(
    writing,
    writing.contract.roles.map(({ kind }) =>
      kind === 'bytes' || kind === 'output' ? { kind: 'space', size: BUFFER } : undefined,
    ),
  );
}

/** Bytes in a file carry no length, so exactly as many are asked for as were written. */
function readBack(test: RelationTest, written: Step, get: Callable, reader: Arg): Step {
  const [value, ...options] = test.inputs(written);
  const isRaw = value?.length !== undefined && mediumOf(opener(test.traits, test.traits.typeOf(get))) === 'file';
  const room = isRaw ? need(test.spec.valueOf(value.lengthArg) || undefined) : (lengthOf(value?.arg) ?? 0) + 8;
  return test.call(get, reader, options, room);
}

/** Opens the file or buffer for reading, once the writer has finished with it. */
function reopen(test: RelationTest, opened: Step, writer: Arg, reading: Callable): Arg {
  const { traits, spec } = test;
  const writing = spec.get(opened.op);
  if (mediumOf(writing) === 'file') {
    const closer = spec.get(need(writing.contract.yields[0]?.destructor));
    test.assumeSuccess(test.add(closer, [writer]));
    return test.madeObject(test.call(reading, undefined, [test.input(opened), { arg: text('rb') }])).arg;
  }
  const position = opened.args.findIndex(({ kind }) => kind === 'space');
  const type = writing.contract.yields[0]?.type;
  for (const flush of traits
    .on(type)
    .filter((each) => each.params.length === 1 && traits.does(each, 'flushes'))
    .slice(0, 1))
    test.assumeSuccess(test.call(flush, writer));
  const buffer = { arg: refTo(refAt(opened.id, position)), lengthArg: number(need(lengthOf(opened.args[position]))) };
  return test.madeObject(test.call(reading, undefined, [buffer])).arg;
}

/** Values that are written to a file or a buffer are read back from it in the same order. */
export const writeRead: Relation = {
  name: 'write-read',
  suggest: (traits) =>
    traits.calls.flatMap((put) => [readerFor(traits, put)].flatMap((get) => (get ? [[put, get]] : []))),
  instantiate(traits, put, get) {
    const [writing, reading] = [put, get].map((each) => opener(traits, traits.typeOf(each)));
    if (!writing || !reading || !isCounterpart(traits, put, get)) return undefined;
    const given = traits.dataflow(put).inputs.map(({ name }) => name);
    return {
      statement: `${get.name} reads back what ${put.name} wrote`,
      support: ifSuccessKnown(unless(implied(put, get), caveatAbout(put, given, 'loss')), put),
      derive(test) {
        const puts = [
          ...test.before.filter((step) => usesObject(step, test.subject) && readerFor(traits, test.spec.get(step.op))),
          test.anchor,
        ].slice(-MOST_VALUES);
        const opened = open(test, writing);
        const writer = test.madeObject(opened).arg;
        const written = puts.map((step) => {
          const at = traits.dataflow(test.spec.get(step.op)).subject;
          need(!step.repeat && step.args.every((arg, index) => index === at || (!refIn(arg) && arg.kind !== 'null')));
          const added = test.again(withArg(step, at, writer));
          test.assumeSuccess(added);
          return added;
        });
        const reader = reopen(test, opened, writer, reading);
        for (const step of written.slice(0, -1))
          test.assume(test.succeeded(readBack(test, step, need(readerFor(traits, test.spec.get(step.op))), reader)));
        const last = need(written.at(-1));
        const [value, width] = [test.input(last), test.spec.valueOf(test.inputs(last)[1]?.arg)];
        const read = readBack(test, last, get, reader);
        // A field of so many bits holds only what fits.
        if (width !== undefined)
          test.assume(
            binary(value.value, '>=', literal(0)),
            binary(value.value, '<', literal(2 ** Math.min(Math.max(width, 0), 31))),
          );
        test.assume(...fitsField(test, put, value));
        test.check('accepted', test.succeeded(read));
        checkSame(test, 'value', test.output(read), value, test.succeeded(read));
      },
    };
  },
};
