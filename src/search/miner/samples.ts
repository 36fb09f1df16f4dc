// Turns calls of one function into a table of the quantities before and after each, for the templates.
import { pinningOf } from '../../contracts/accidents.js';
import { isText, pointee } from '../../program/api.js';
import { evaluate } from '../../program/evaluate.js';
import { builtin, call, type Expression, old, param } from '../../program/expression.js';
import { Lifetimes, withCleanup } from '../../program/lifetimes.js';
import type { Callable, ApiSpec } from '../../program/api-spec.js';
import { named } from '../../program/lexicon.js';
import type { Observed, Trace } from '../../program/observation.js';
import { keyOf, lengthOf, nextId, RESULT, refAt, refTo, type Sequence, type Step } from '../../program/sequence.js';
import { MAX_BODY } from '../builder.js';
import { isValidStep } from '../../program/validate.js';
import type { ApiTraits } from '../../relations/traits.js';
import type { Column } from './templates.js';

type CellValue = number | string;

interface ColumnReader extends Omit<Column, 'values'> {
  read(trace: Trace): CellValue | undefined;
}

/** One call, with observer calls on its objects before and after. */
export interface Sample {
  readonly sequence: Sequence;
  readonly call: Step;
  readonly readings: readonly ColumnReader[];
}

/** Fields and observer functions that are read before and after a sampled call. */
const MOST_OBSERVERS = 8;
const isCount = (name: string): boolean => named('length', name) || named('index', name) || named('progress', name);

function plain(seen: Observed | undefined, kind: Column['kind']): CellValue | undefined {
  if (kind === 'pointer') return seen && Number(seen.kind !== 'null');
  if (seen?.kind === 'text') return seen.text.length === seen.length ? seen.text : undefined;
  if (seen?.kind === 'float') return Number.isFinite(seen.value) ? seen.value : undefined;
  return seen?.kind === 'int' ? Number(BigInt.asIntN(64, seen.value)) : undefined;
}

const kindOf = (
  { kind, spelling, cpp }: Callable['operation']['result'],
  isString: boolean,
): Column['kind'] | undefined =>
  kind === 'int' && spelling !== 'bool'
    ? 'integer'
    : kind === 'float'
      ? 'real'
      : kind === 'pointer'
        ? isString
          ? 'text'
          : cpp
            ? undefined
            : 'pointer'
        : undefined;

export class Sampler {
  private readonly spec: ApiSpec;

  constructor(
    private readonly traits: ApiTraits,
    private readonly neverPin: ReadonlySet<string>,
  ) {
    this.spec = traits.spec;
  }

  private isStable(callable: Callable, position: number, isString: boolean): boolean {
    return pinningOf(callable, position, isString, this.neverPin) === 'value';
  }

  /** The functions and fields that show something of an object, and hand over no memory. */
  private observers(type: string | undefined): Callable[] {
    return this.traits.memoized(`observers ${type}`, () =>
      this.spec.callables
        .filter((each) => {
          const { operation, contract } = each;
          const [role] = contract.roles;
          const isLent = contract.yields.every(({ ownership }) => ownership === 'borrowed');
          return (
            (contract.observes || operation.kind === 'read') &&
            !contract.unusable &&
            role?.kind === 'object' &&
            role.type === type &&
            isLent &&
            !contract.unterminated &&
            this.isStable(each, RESULT, isText(operation.result))
          );
        })
        .sort((a, b) => Number(isCount(b.name)) - Number(isCount(a.name)))
        .slice(0, MOST_OBSERVERS),
    );
  }

  private inputs(step: Step): ColumnReader[] {
    const { params, contract } = this.spec.get(step.op);
    return params.flatMap(({ name, type }, index): ColumnReader[] => {
      const [arg, role] = [step.args[index], contract.roles[index]];
      const before = { isAfter: false, measure: isCount(name) || role?.kind === 'length' ? 'count' : name };
      const value = this.spec.valueOf(arg);
      if (value !== undefined)
        return [
          { ...before, expression: param(index), kind: type.kind === 'float' ? 'real' : 'integer', read: () => value },
        ];
      if (arg?.kind !== 'text' || role?.kind !== 'bytes' || role.style !== 'text' || !pointee(type)?.isConst) return [];
      return [
        {
          ...before,
          expression: builtin('strlen', param(index)),
          kind: 'integer',
          measure: 'count',
          read: () => lengthOf(arg),
        },
        { ...before, expression: param(index), kind: 'text', measure: 'text', read: () => arg.text },
      ];
    });
  }

  private outputs(step: Step): ColumnReader[] {
    const callable = this.spec.get(step.op);
    const { params, operation, contract, name } = callable;
    return [RESULT, ...params.keys()].flatMap((index): ColumnReader[] => {
      const declared = params[index];
      const type = declared ? pointee(declared.type) : operation.result;
      const kind = type && kindOf(type, false);
      const isWanted = index === RESULT || (step.args[index]?.kind === 'cell' && kind !== 'pointer');
      if (!kind || !isWanted || !this.isStable(callable, index, false)) return [];
      const isSize =
        type?.typedefs.includes('size_t') ||
        isCount(declared?.name ?? name) ||
        contract.roles[index]?.kind === 'length';
      const expression: Expression = index === RESULT ? param(RESULT) : { kind: 'content', index };
      return [
        {
          expression,
          kind,
          isAfter: true,
          measure: isSize ? 'count' : (declared?.name ?? 'result'),
          isLoose: this.traits.isUnspecified(callable),
          isUnsigned: type?.kind === 'int' && !type.signed,
          names: index === RESULT ? contract.resultNames : [],
          read: ({ values }) => plain(values.get(keyOf(refAt(step.id, index))), kind),
        },
      ];
    });
  }

  /** Adds observer calls before and after the last of the steps. */
  sample(steps: readonly Step[]): Sample | undefined {
    const last = steps.at(-1);
    if (!last || last.repeat || steps.length > 2 * MAX_BODY) return undefined;
    const callable = this.spec.get(last.op);
    const { subject } = this.traits.dataflow(callable);
    const made = callable.contract.yields.find(
      ({ position, ownership }) => position === RESULT && ownership === 'owned',
    );
    const extended = steps.slice(0, -1);
    let id = nextId(steps);
    const observe = (position: number, type: string | undefined, isAfter: boolean): ColumnReader[] => {
      const lifetimes = new Lifetimes(this.spec, extended);
      const object = position === RESULT ? refTo({ step: last.id }) : last.args[position];
      return this.observers(type).flatMap((observer): ColumnReader[] => {
        const step =
          object?.kind === 'ref' && observer !== callable ? { id: id++, op: observer.name, args: [object] } : undefined;
        const { result } = observer.operation;
        const kind = kindOf(result, isText(result));
        if (!step || !kind || !isValidStep(this.spec, lifetimes, extended, step)) return [];
        extended.push(step);
        const seen = call(observer.name, param(position));
        const measure = kind === 'text' ? 'text' : isCount(observer.name) ? 'count' : observer.name;
        return [
          {
            expression: isAfter ? seen : old(seen),
            kind,
            isAfter,
            measure,
            isLoose: this.traits.isUnspecified(observer),
            isUnsigned: result.kind === 'int' && !result.signed,
            names: observer.contract.resultNames,
            read: ({ values }) => plain(values.get(keyOf({ step: step.id })), kind),
          },
        ];
      });
    };
    const type = this.traits.typeOf(callable);
    const before = observe(subject, type, false);
    extended.push(last);
    // Nothing needs saying of an object that the call cannot change.
    const after = [
      ...(this.traits.isConst(callable) ? [] : observe(subject, type, true)),
      ...(made ? observe(RESULT, made.type, true) : []),
    ];
    return {
      call: last,
      sequence: withCleanup(this.spec, extended),
      readings: [...before, ...this.inputs(last), ...this.outputs(last), ...after],
    };
  }
}

/** Whether a condition on the result was true in a run. */
export function isTrueOfResult(condition: Expression, { call: step }: Sample, { values }: Trace): boolean {
  const seen = values.get(keyOf({ step: step.id }));
  const result = plain(seen, seen?.kind === 'int' ? 'integer' : 'pointer');
  return Number(evaluate(condition, () => Number(result))) === 1;
}

/** Makes a column of each quantity that most runs have, with a row for each run that has them all. */
export function tabulate(runs: readonly (Sample & { readonly trace: Trace })[]): Column[] {
  const rows = runs.map(
    ({ readings, trace }) =>
      new Map(readings.map((reading) => [JSON.stringify(reading.expression), { reading, value: reading.read(trace) }])),
  );
  const widest = rows.toSorted((a, b) => b.size - a.size)[0] ?? [];
  const common = [...widest].filter(
    ([key]) => rows.filter((row) => row.get(key)?.value !== undefined).length >= 0.7 * rows.length,
  );
  const whole = rows.filter((row) => common.every(([key]) => row.get(key)?.value !== undefined));
  return common.map(([key, { reading }]) => ({ ...reading, values: whole.map((row) => row.get(key)?.value ?? 0) }));
}
