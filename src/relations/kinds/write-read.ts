import { LOSS, saying } from '../../contracts/docs/phrases.js';
import { binary, literal } from '../../program/expression.js';
import type { Callable } from '../../program/api-spec.js';
import { type Arg, lengthOf, refAt, refIn, refTo, type Step, text, withArg } from '../../program/sequence.js';
import { storageOf } from '../caveats.js';
import { checkSame } from '../compare.js';
import { areAlike } from '../ports.js';
import { need, type Probe } from '../probe.js';
import { ifSuccessKnown, implied, type Relation, unless } from '../relation.js';
import { fitsField } from '../stored.js';
import type { Survey } from '../survey.js';
import { usesObject } from '../twins.js';

const PUT = /^(put|write|pack|encode|add|append|emit)$/;
const GET = /^(get|read|unpack|decode|take|next)$/;
const SIDE = /^(writer|reader|w|r|wr|rd|encoder|decoder|enc|dec|in|out)$/;
const MOST_VALUES = 5;
const BUFFER = 2048;

function isCounterpart(survey: Survey, put: Callable, get: Callable): boolean {
  const [written, read] = [survey.ports(put), survey.ports(get)];
  const [value] = written.inputs;
  const options = written.inputs.slice(1);
  const isAlike =
    read.outputs.length === 1 &&
    (areAlike(value, read.outputs[0]) || (value?.kind === 'number' && read.outputs[0]?.type.kind === value.type.kind));
  return (
    isAlike &&
    options.length === read.inputs.length &&
    options.every((port, index) => areAlike(port, read.inputs[index]))
  );
}

function readerFor(survey: Survey, put: Callable): Callable | undefined {
  return survey.remembered(`reader ${put.name}`, () => {
    const nouns = survey.nouns(put, PUT, SIDE).join();
    const isApart = (get: Callable): boolean =>
      survey.typeOf(get) !== undefined && opener(survey, survey.typeOf(get)) !== undefined;
    return survey.does(put, PUT) && opener(survey, survey.typeOf(put))
      ? survey.calls.find(
          (get) =>
            survey.does(get, GET) &&
            survey.nouns(get, GET, SIDE).join() === nouns &&
            isApart(get) &&
            isCounterpart(survey, put, get) &&
            (survey.typeOf(get) !== survey.typeOf(put) || mediumOf(opener(survey, survey.typeOf(get))) === 'file'),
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
function opener(survey: Survey, type: string | undefined): Callable | undefined {
  return survey.remembered(`opener ${type}`, () =>
    survey.calls.find((each) => each.contract.yields.some((made) => made.type === type) && mediumOf(each)),
  );
}

const madeBy = (probe: Probe, step: Step): Arg =>
  need(probe.outputs(step).find(({ port }) => port.kind === 'object')).arg;

/** Opens a new file as the sequence did, if that was for plain writing, or sets a writer over an empty buffer. */
function open(probe: Probe, writing: Callable): Step {
  const [path, mode] = probe.inputs(need(probe.before.find(({ op }) => op === writing.name)));
  if (mediumOf(writing) === 'file') {
    const isPlain = mode?.arg.kind === 'text' && /^wb?\d?$/.test(mode.arg.text);
    return probe.call(writing, undefined, [need(path), isPlain ? mode : { arg: text('wb') }]);
  }
  return probe.add(
    writing,
    writing.contract.roles.map(({ kind }) =>
      kind === 'bytes' || kind === 'output' ? { kind: 'space', size: BUFFER } : undefined,
    ),
  );
}

/** Bytes in a file carry no length, so exactly as many are asked for as were written. */
function readBack(probe: Probe, written: Step, get: Callable, reader: Arg): Step {
  const [value, ...options] = probe.inputs(written);
  const isRaw = value?.length !== undefined && mediumOf(opener(probe.survey, probe.survey.typeOf(get))) === 'file';
  const room = isRaw ? need(probe.spec.valueOf(value.lengthArg) || undefined) : (lengthOf(value?.arg) ?? 0) + 8;
  return probe.call(get, reader, options, room);
}

/** Opens the medium again for reading, once the writer has finished with it. */
function reopen(probe: Probe, opened: Step, writer: Arg, reading: Callable): Arg {
  const { survey, spec } = probe;
  const writing = spec.get(opened.op);
  if (mediumOf(writing) === 'file') {
    const closer = spec.get(need(writing.contract.yields[0]?.destructor));
    probe.assume(probe.succeeded(probe.add(closer, [writer])));
    return madeBy(probe, probe.call(reading, undefined, [need(probe.inputs(opened)[0]), { arg: text('rb') }]));
  }
  const position = opened.args.findIndex(({ kind }) => kind === 'space');
  const type = writing.contract.yields[0]?.type;
  for (const flush of survey
    .on(type)
    .filter((each) => each.params.length === 1 && survey.does(each, /^(flush|finish|align)$/))
    .slice(0, 1))
    probe.assume(probe.succeeded(probe.call(flush, writer)));
  return madeBy(
    probe,
    probe.call(reading, undefined, [
      {
        arg: refTo(refAt(opened.id, position)),
        lengthArg: { kind: 'number', value: need(lengthOf(opened.args[position])) },
      },
    ]),
  );
}

/** Values that are written to a file or a buffer are read back from it in the same order. */
export const writeRead: Relation = {
  name: 'write-read',
  suggest: (survey) =>
    survey.calls.flatMap((put) => [readerFor(survey, put)].flatMap((get) => (get ? [[put, get]] : []))),
  instantiate(survey, [put, get]) {
    const [writing, reading] = [put && opener(survey, survey.typeOf(put)), get && opener(survey, survey.typeOf(get))];
    if (!put || !get || !writing || !reading || !isCounterpart(survey, put, get)) return undefined;
    return {
      statement: `${get.name} reads back what ${put.name} wrote`,
      support: ifSuccessKnown(
        unless(
          implied(put, get),
          saying([put], LOSS) && storageOf(survey, put, get, implied(put, get)).support.doubt?.quote,
        ),
        put,
      ),
      derive(probe) {
        const puts = [
          ...probe.before.filter(
            (step) => usesObject(step, probe.subject) && readerFor(survey, probe.spec.get(step.op)),
          ),
          probe.anchor,
        ].slice(-MOST_VALUES);
        const opened = open(probe, writing);
        const writer = madeBy(probe, opened);
        const written = puts.map((step) => {
          const at = survey.ports(probe.spec.get(step.op)).subject;
          need(!step.repeat && step.args.every((arg, index) => index === at || (!refIn(arg) && arg.kind !== 'null')));
          const added = probe.again(withArg(step, at, writer));
          probe.assume(probe.succeeded(added));
          return added;
        });
        const reader = reopen(probe, opened, writer, reading);
        for (const step of written.slice(0, -1))
          probe.assume(
            probe.succeeded(readBack(probe, step, need(readerFor(survey, probe.spec.get(step.op))), reader)),
          );
        const last = need(written.at(-1));
        const [value, width] = [need(probe.inputs(last)[0]), probe.spec.valueOf(probe.inputs(last)[1]?.arg)];
        const read = readBack(probe, last, get, reader);
        // A field of so many bits holds only what fits.
        if (width !== undefined)
          probe.assume(
            binary(value.value, '>=', literal(0)),
            binary(value.value, '<', literal(2 ** Math.min(Math.max(width, 0), 31))),
          );
        probe.assume(...fitsField(probe, put, value));
        probe.check('accepted', probe.succeeded(read));
        checkSame(probe, 'value', need(probe.outputs(read)[0]), value, probe.succeeded(read));
      },
    };
  },
};
