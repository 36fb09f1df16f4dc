// The experiment that finds how large a buffer must be, as a formula, from where a smaller one is overrun.
import { COUNT, withSize } from '../../contracts/lengths.js';
import { isByte, isText, pointee, sizeOf } from '../../program/api.js';
import { lengthPosition, type Role, type SizeFactor, sizeDemand } from '../../program/contract.js';
import { replaceArg, withRoom } from '../../program/edit.js';
import { binary, builtin, type Expression, literal, param } from '../../program/expression.js';
import { isComplete } from '../../program/observation.js';
import { type Arg, isBytes, lengthOf, number, refIn, type Step, withArg } from '../../program/sequence.js';
import { mostElements, resized, sizeBasis } from '../../program/sizes.js';
import { buffersOf, sized, unmeasured } from './buffers.js';
import { type Experiment, type SampleCall, stepsOf, type TracedCall } from './experiment.js';

/** An argument on which a size may depend: one of the call's, or one of the call that made its object. */
interface Quantity {
  /** The id of the step that takes it. */
  readonly step: number;
  readonly index: number;
  readonly name: string;
  /** Absent for one of the maker's. */
  readonly term?: Expression;
  readonly factor?: Omit<SizeFactor, 'buffer'>;
}

/** `scale` times the product of the quantities. */
interface SizeTerm {
  readonly scale: number;
  readonly of: readonly Quantity[];
}

/** Quantities are measured at `small`, and at `stride` more, which most block sizes divide. `large` overruns any guess. */
const VALUES = { small: 3, stride: 12, large: 1500 };
/** The elements in each other buffer while one is measured. */
const AMPLE = 2048;
/** For a size that follows no formula. */
const GENEROUS = [16, 256, 1024, 65_536];
/** Bytes that tend to be escaped, and so to need more room than letters. */
const AWKWARD = ['\xff', '\x01', '"', '&'];

const isCount = (role: Role | undefined): boolean =>
  role?.kind === 'number'
    ? role.constants.length === 0 && ['any', 'size', 'index'].includes(role.style)
    : role?.kind === 'length' || role?.kind === 'unit';

function quantitiesOf({ spec, callable }: Experiment, { before, call }: SampleCall, buffer: number): Quantity[] {
  const counts = ({ id, op }: Step): Quantity[] =>
    spec
      .get(op)
      .params.flatMap(({ name, type }, index) =>
        type.kind === 'int' && isCount(spec.get(op).contract.roles[index]) ? [{ step: id, index, name }] : [],
      );
  const others = callable.contract.roles.flatMap((role, index): Quantity[] => {
    const [arg, own] = [call.args[index], callable.params[index]];
    if (
      role.kind === 'bytes' &&
      role.style === 'text' &&
      index !== buffer &&
      arg &&
      isBytes(arg) &&
      own &&
      isText(own.type)
    )
      return [{ step: call.id, index, name: `strlen(${own.name})`, term: builtin('strlen', param(index)) }];
    if (role.kind !== 'object') return [];
    const source = refIn(arg)?.step;
    const makesIt = (name: string): boolean => spec.get(name).contract.yields.some(({ type }) => type === role.type);
    const maker = before.findLast(
      ({ id, op, args }) => makesIt(op) && (id === source || args.some((each) => refIn(each)?.step === source)),
    );
    // Other functions of the object that have a parameter of the same name are taken to set the same thing.
    const related = spec.callables.filter(
      ({ name, contract }) =>
        name !== callable.name &&
        (makesIt(name) || contract.roles.some((each) => each.kind === 'object' && each.type === role.type)),
    );
    const settersOf = (quantity: Quantity): SizeFactor['setBy'] =>
      related.flatMap(({ name, params }) => {
        const at = params.findIndex((each) => each.name === quantity.name && each.type.kind === 'int');
        return at < 0 ? [] : [{ name, index: at }];
      });
    return (maker ? counts(maker) : []).map((each) => ({ ...each, factor: { object: index, setBy: settersOf(each) } }));
  });
  return [...counts(call).map((each) => ({ ...each, term: param(each.index) })), ...others];
}

function valueIn({ spec }: Experiment, sampleCall: SampleCall, { step, index }: Quantity): number {
  const arg = stepsOf(sampleCall).find(({ id }) => id === step)?.args[index];
  return spec.valueOf(arg) ?? lengthOf(arg) ?? 0;
}

function withValue({ before, call }: SampleCall, { step, index }: Quantity, value: number): SampleCall {
  const changed = (each: Step): Step => {
    const arg = each.id === step ? each.args[index] : undefined;
    return arg ? withArg(each, index, isBytes(arg) ? resized(arg, value) : number(value)) : each;
  };
  return { before: before.map(changed), call: changed(call) };
}

function overruns({ call, trace: { fault, whileReading } }: TracedCall, buffer: number): boolean {
  const { ref, reach = 0 } = fault?.memory ?? {};
  return fault?.kind === 'overrun' && !whileReading && ref?.step === call.id && ref.arg === buffer && reach > 0;
}

/** Measures what one buffer needs, under a contract that lets it be too small. */
class SizeGauge {
  constructor(
    private readonly experiment: Experiment,
    private readonly buffer: number,
    private readonly role: Role,
  ) {}

  /** Bytes come with a zero after them, which counts as one of the `size`. */
  private async run({ before, call }: SampleCall, size: number): Promise<TracedCall | undefined> {
    const arg = sized(this.role, this.role.kind === 'bytes' ? size - 1 : size);
    if (size > mostElements(arg)) return undefined;
    return (await this.experiment.run([{ before, call: withArg(call, this.buffer, arg) }]))[0];
  }

  /** The fewest elements with which the call returns. */
  async need(sampleCall: SampleCall): Promise<number | undefined> {
    const type = this.experiment.callable.params[this.buffer]?.type;
    const width = type ? sizeOf(pointee(type) ?? type) : 1;
    let [tooFew, enough] = [0, Number.POSITIVE_INFINITY];
    for (let size = 1; enough - tooFew > 1; ) {
      const tried = await this.run(sampleCall, size);
      if (!tried) return undefined;
      const reach = overruns(tried, this.buffer) ? Math.ceil((tried.trace.fault?.memory?.reach ?? 0) / width) : 0;
      if (isComplete(tried.trace)) enough = size;
      else tooFew = Math.max(size, reach - 1);
      // A block that is copied at once shows its whole size. A loop shows only its first step too far.
      size = Number.isFinite(enough) ? (tooFew + enough) >> 1 : reach > size + 1 ? reach : 4 * size;
    }
    return enough;
  }

  /** The call with ample other buffers, and with each quantity made small that can be without losing the overrun. */
  async simplified({ before, call }: SampleCall, quantities: readonly Quantity[]): Promise<SampleCall> {
    const isQuantity = (at: number): boolean => quantities.some(({ step, index }) => step === call.id && index === at);
    const roomy = buffersOf(this.experiment.callable).reduce((step, [index, role]) => {
      const arg = step.args[index];
      if (!arg || arg.kind === 'null' || isQuantity(index)) return step;
      const size = Math.max(AMPLE, lengthOf(arg) ?? 0);
      return withArg(step, index, lengthOf(arg) === undefined ? sized(role, size) : resized(arg, size));
    }, call);
    let simplest: SampleCall = { before, call: roomy };
    for (const quantity of quantities) {
      const smaller = withValue(simplest, quantity, VALUES.small);
      const tried = await this.run(smaller, 1);
      if (tried && overruns(tried, this.buffer)) simplest = smaller;
    }
    return simplest;
  }

  /** Fits a product of the quantities that matter, or else a sum, and a constant. Fractions are rounded up. */
  async fit(overrun: SampleCall): Promise<{ terms: SizeTerm[]; constant: number } | undefined> {
    const quantities = quantitiesOf(this.experiment, overrun, this.buffer);
    const base = await this.simplified(overrun, quantities);
    const least = await this.need(base);
    if (least === undefined || least === 1) return undefined;
    const slopes: { quantity: Quantity; value: number; slope: number }[] = [];
    for (const quantity of quantities) {
      const value = valueIn(this.experiment, base, quantity);
      const more = (await this.need(withValue(base, quantity, value + VALUES.stride))) ?? least;
      if (more > least) slopes.push({ quantity, value, slope: (more - least) / VALUES.stride });
    }
    const raised = slopes.reduce((each, { quantity, value }) => withValue(each, quantity, value + VALUES.stride), base);
    const asSum = slopes.reduce((total, { slope }) => total + (slope + 1) * VALUES.stride, least);
    if (slopes.length > 1 && ((await this.need(raised)) ?? Number.POSITIVE_INFINITY) > asSum) {
      const product = slopes.reduce((total, { value }) => total * value, 1);
      const scale = Math.ceil(Math.max(...slopes.map(({ slope, value }) => (slope * value) / product)));
      return { terms: [{ scale, of: slopes.map(({ quantity }) => quantity) }], constant: least - scale * product };
    }
    const isExact = slopes.every(({ slope }) => Number.isInteger(slope));
    const rest = slopes.reduce((left, { slope, value }) => left - slope * value, least);
    return {
      terms: slopes.map(({ quantity, slope }) => ({ scale: Math.ceil(slope), of: [quantity] })),
      constant: isExact ? rest : Math.ceil(rest) + VALUES.stride,
    };
  }
}

function formulaOf(terms: readonly SizeTerm[], constant: number): Expression {
  const joined = (operator: '+' | '*', [first = literal(1), ...rest]: readonly Expression[]): Expression =>
    rest.reduce((left, right) => binary(left, operator, right), first);
  const products = terms.map(({ scale, of }) =>
    joined('*', [...(scale > 1 ? [literal(scale)] : []), ...of.flatMap(({ term }) => term ?? [])]),
  );
  return joined('+', constant > 0 ? [...products, literal(constant)] : products);
}

/**
 * A buffer with a length may need a multiple of it, if that counts frames or the items of another buffer. To need
 * anything else, such as one more, is a bug.
 */
function countsGroups({ callable }: Experiment, buffer: number, [first, ...rest]: readonly SizeTerm[]): boolean {
  const length = lengthPosition(callable.contract, buffer);
  if (!first || rest.length > 0 || !first.of.some(({ term, index }) => term && index === length)) return false;
  const [type, role] = [callable.params[buffer]?.type, callable.contract.roles[length]];
  const holdsBytes = type?.kind === 'pointer' && isByte(type.to);
  const own = role?.kind === 'length' && role.unit !== undefined ? 2 : 1;
  return first.of.length > own || (first.scale > 1 && (!holdsBytes || unmeasured(callable).length > 0));
}

/** Changes the contract, and keeps the change if no sample call then overruns the buffer, whatever its input holds. */
async function adopts(
  experiment: Experiment,
  buffer: number,
  sampleCalls: readonly SampleCall[],
  conclude: () => void,
): Promise<boolean> {
  const { spec } = experiment;
  conclude();
  const role = experiment.callable.contract.roles[buffer];
  const room = role?.kind === 'bytes' ? role.least : role && 'size' in role ? role.size : undefined;
  const filled = (arg: Arg, text: string): Arg =>
    isBytes(arg) ? { kind: 'repeat', text, size: lengthOf(arg) ?? 0 } : arg;
  const awkward = sampleCalls
    .filter(({ call }) => call.args.some(isBytes))
    .slice(0, 3)
    .flatMap(({ before, call }) =>
      AWKWARD.map((text) => ({ before, call: { ...call, args: call.args.map((arg) => filled(arg, text)) } })),
    );
  const tried = await experiment.run(
    [...sampleCalls, ...awkward].map(({ before, call }) => ({
      before,
      call: withRoom(experiment.spec, role ? withArg(call, buffer, sized(role, room ?? 1)) : call, before),
    })),
  );
  if (tried.length > 0 && !tried.some((each) => overruns(each, buffer))) return true;
  experiment.spec = spec;
  return false;
}

async function learnSize(
  experiment: Experiment,
  [buffer, role]: readonly [number, Role],
  overrun: readonly [TracedCall, ...TracedCall[]],
): Promise<boolean> {
  const { contract, sizes } = experiment.callable;
  const length = lengthPosition(contract, buffer);
  const lax = {
    roles: length < 0 ? contract.roles : contract.roles.with(length, COUNT),
    requires: contract.requires.filter((each) => sizeDemand(each)?.buffer !== buffer),
    sizeFactors: contract.sizeFactors?.filter((each) => each.buffer !== buffer),
  };
  const adopt = (size: Expression, factor?: Quantity): Promise<boolean> =>
    adopts(experiment, buffer, [...overrun, ...experiment.returned], () => {
      const scale = factor?.factor ? [{ buffer, ...factor.factor }] : [];
      const widened = {
        ...contract,
        ...lax,
        roles: contract.roles,
        sizeFactors: [...(lax.sizeFactors ?? []), ...scale],
      };
      const detail = `it overran a smaller one${factor ? `, and needs that much for each of its object's ${factor.name}` : ''}`;
      const callable = { ...experiment.callable, contract: widened };
      experiment.revise(withSize(callable, buffer, size, { source: 'experiment', detail }));
    });

  // A formula that has been seen to fail is not replaced by another.
  const fitted = sizes.has(buffer)
    ? undefined
    : await experiment.supposing(lax, () => new SizeGauge(experiment, buffer, role).fit(overrun[0]));
  if (length >= 0 && !countsGroups(experiment, buffer, fitted?.terms ?? [])) return false;
  if (fitted) {
    const { terms, constant } = fitted;
    const factors = terms.flatMap(({ of }) => of.filter(({ factor }) => factor));
    // What a call writes of an object grows with the object.
    const isFixed = role.kind === 'bytes' || contract.roles.every(({ kind }) => kind !== 'object');
    const isSound = terms.length === 0 ? isFixed : factors.length === 0 || (factors.length === 1 && terms.length === 1);
    if (isSound && (await adopt(formulaOf(terms, constant), factors[0]))) return true;
  }
  const given = lengthOf(overrun[0].call.args[buffer]) ?? 1;
  const most = role.kind === 'bytes' || length >= 0 ? 0 : mostElements(sized(role, 0));
  for (const size of GENEROUS.filter((each) => each > given && each <= most))
    if (await adopt(literal(size))) return true;
  return false;
}

/** Calls in which one number or one input is large, since the sample calls may all fit in the room that was guessed. */
function withLargeInputs({ spec, callable, returned }: Experiment): SampleCall[] {
  const { roles } = callable.contract;
  return returned.slice(-2).flatMap(({ before, call }) =>
    call.args.flatMap((arg, index) => {
      const role = roles[index];
      const isInput = role?.kind === 'bytes' && (role.style === 'text' || role.style === 'data') && isBytes(arg);
      if (!isInput && !(role?.kind === 'number' && isCount(role))) return [];
      const large = isInput ? resized(arg, VALUES.large) : number(VALUES.large);
      return [{ before, call: replaceArg(spec, call, index, large, before) }];
    }),
  );
}

/** A size that is stated is never enlarged: to overrun that is a bug. Tells whether a size was learned. */
export async function learnSizes(experiment: Experiment): Promise<boolean> {
  const { callable, failed, returned } = experiment;
  const isString = ([index, role]: readonly [number, Role]): boolean =>
    role.kind === 'bytes' &&
    role.style === 'text' &&
    callable.params.some(({ type }, at) => at === index && isText(type));
  const open = buffersOf(callable).filter(([index]) => sizeBasis(callable, index) !== 'stated');
  const isGuessed = unmeasured(callable).some((each) => !isString(each));
  const tried = [...failed, ...(await experiment.run(isGuessed ? withLargeInputs(experiment) : []))];
  for (const buffer of open) {
    const [first, ...rest] = tried.filter((each) => overruns(each, buffer[0]));
    // A string that is overrun now and then may have found a bug. Only one that nearly always is, is too short.
    if (!first || (isString(buffer) && failed.length <= 2 * returned.length)) continue;
    if (await learnSize(experiment, buffer, [first, ...rest])) return true;
  }
  return false;
}
