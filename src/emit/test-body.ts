// Prints the steps of a sequence, with what is asserted of each, as the body of a function.
import { type CType, declare, isNumber, isText, pointee } from '../program/api.js';
import { LONG } from '../program/c-types.js';
import { CALLBACK_COUNTER, CALLBACK_LOG, CALLBACK_STREAM } from '../program/callback.js';
import { ownName } from '../program/cpp-name.js';
import { OPEN_FILE } from '../program/helpers.js';
import { cast } from '../program/language.js';
import { setUpLength } from '../program/lifetimes.js';
import { KEY_FORMAT } from '../program/loops.js';
import type { Callable, ApiSpec } from '../program/api-spec.js';
import { namedOnly } from '../program/lexicon.js';
import type { Operation } from '../program/operation.js';
import { endsLoop, isPipeOperation, PIPE, showsPiece } from '../program/pipes.js';
import { lowered, spellOperation, tight } from '../program/spell.js';
import { allSteps, keyOf, RESULT, type Ref, refAt, refIn, type Step } from '../program/sequence.js';
import { type Expected, isPinned, type SequenceTest } from '../program/test-case.js';
import { words } from '../program/words.js';
import { ArgumentPrinter, numberLiteral, type BodyContext, type Variable } from './arguments.js';
import { type AssertedValue, nameOfValue } from './assertions.js';
import { CallbackPrinter } from './callbacks.js';
import { ClaimPrinter, groundComment } from './claims.js';
import { RELATIONALS, type TestStatement } from './code.js';
import { type Dialect, SUITE } from './dialect.js';
import { FunctionBody, Names } from './scope.js';

/** What the functions of one file share. */
interface FileContext {
  readonly spec: ApiSpec;
  readonly declarationsFirst: boolean;
  /** The identifiers of the library's headers. */
  readonly reserved: ReadonlySet<string>;
  /** The names at the file's top level. */
  readonly names: Names;
  readonly callbacks: CallbackPrinter;
}

export function fileContext(spec: ApiSpec, { declarationsFirst }: Pick<FileContext, 'declarationsFirst'>): FileContext {
  const reserved = new Set(spec.api.identifiers);
  const names = new Names(reserved);
  return { spec, declarationsFirst, reserved, names, callbacks: new CallbackPrinter(names) };
}

const LONGEST_TYPE = 32;
/** On another platform, `long` may not be what the header's typedef stands for. */
const isForAuto = (spelling: string): boolean => spelling.length > LONGEST_TYPE || /\blong\b/.test(spelling);
const isAt = (ref: Ref | undefined, other: Ref): boolean => ref !== undefined && keyOf(ref) === keyOf(other);

function numberName({ name, params, contract }: Callable): string {
  const last = words(name).at(-1) ?? '';
  const isReadOnly = contract.observes || (params[0] !== undefined && pointee(params[0].type)?.isConst === true);
  return isReadOnly && namedOnly('measured', last) ? last : contract.resultNames.length > 0 ? 'status' : 'result';
}

function comparisonOf(operation: Operation, args: readonly string[]): AssertedValue['comparison'] {
  const operator = RELATIONALS.find((each) => operation.pattern === `$0 ${each} $1`);
  const side = (pattern: string): string => spellOperation({ ...operation, pattern }, args);
  return operator && { operator, operands: [side('$0'), side('$1')] };
}

class BodyPrinter implements BodyContext {
  readonly spec: ApiSpec;
  readonly body: FunctionBody;
  readonly names: Names;
  readonly variables = new Map<number, Variable>();
  readonly callback: BodyContext['callback'];
  private readonly claims: ClaimPrinter;
  private readonly postponed: string[] = [];

  constructor(
    context: FileContext,
    private readonly test: SequenceTest,
    private readonly dialect: Dialect,
  ) {
    this.spec = context.spec;
    this.callback = context.callbacks.name;
    this.body = new FunctionBody(context.declarationsFirst);
    this.names = new Names(context.reserved);
    this.claims = new ClaimPrinter(this, test, dialect);
  }

  private users(ref: Ref, steps: readonly Step[] = allSteps(this.test.sequence)): { step: Step; index: number }[] {
    return steps.flatMap((step) => step.args.flatMap((arg, index) => (isAt(refIn(arg), ref) ? [{ step, index }] : [])));
  }

  isNeeded(ref: Ref): boolean {
    return (
      this.users(ref).some(({ step }) => !this.isLeftToScope(step)) ||
      this.claims.uses(ref) ||
      (this.dialect.leavesEarly &&
        this.test.invariants
          .filter(isPinned)
          .some(
            (each) => isAt(each.ref, ref) || (each.expected.kind === 'pointer' && isAt(each.expected.same, ref)),
          )) ||
      this.test.invariants.filter(isPinned).some(({ expected }) => expected.kind === 'copy' && isAt(expected.of, ref))
    );
  }

  /** Whether the name would mislead: what `create_object` made is not called `array` if there is a `create_array`. */
  private namesAnotherKind({ step }: Ref, wish: string): boolean {
    const maker = this.spec.get(allSteps(this.test.sequence).find(({ id }) => id === step)?.op ?? '');
    const makesOne = ({ name, params, operation }: Callable): boolean =>
      params.length === 0 &&
      operation.result.spelling === maker.operation.result.spelling &&
      words(name).at(-1) === wish;
    return !words(maker.name).includes(wish) && this.spec.callables.some(makesOne);
  }

  /** A value is named for the parameter that it is passed to. */
  nameFor(ref: Ref, fallback: string): string {
    const role = this.claims.roleOf(ref);
    if (role) return role;
    const uses = this.users(ref).filter(({ step }) => this.spec.get(step.op).operation.kind === 'call');
    const wishes = uses.map(({ step, index }) => this.spec.get(step.op).params[index]?.name ?? '');
    return (
      (ref.arg !== undefined && fallback.length > 2
        ? fallback
        : wishes.find(
            (wish) => !this.namesAnotherKind(ref, wish) && wish.length > 2 && !/^(arg\d+|ptr)$/.test(wish),
          )) ?? fallback
    );
  }

  private expectedOf(ref: Ref): [Expected | undefined, index: number] {
    const index = this.test.invariants.findIndex((invariant) => isPinned(invariant) && isAt(invariant.ref, ref));
    const found = this.test.invariants[index];
    return found && isPinned(found) ? [found.expected, index] : [undefined, -1];
  }

  /** A witness whose claim is about this very pointer must get as far as that claim. */
  private require(step: Step, ref: Ref, pointer: string): void {
    const isJudgedFirst = this.dialect.leavesEarly && this.claims.judges(step, ref) && !this.claims.follows(ref);
    if (isJudgedFirst) this.postponed.push(pointer);
    else this.body.add(this.dialect.needs(pointer, this.spec.api.language));
  }

  /** Asserts what is expected of a value, and that a pointer which later steps use is there. */
  private check(
    step: Step,
    position: number,
    actual: string,
    type: CType,
    comparison?: AssertedValue['comparison'],
  ): void {
    const ref = refAt(step.id, position);
    const { contract } = this.spec.get(step.op);
    const [expected, index] = this.expectedOf(ref);
    const isUsed =
      type.kind === 'pointer' &&
      !type.cpp &&
      !isPipeOperation(step.op) &&
      (this.claims.follows(ref) ||
        this.users(ref, expected?.kind === 'text' ? this.test.sequence.steps : undefined).some(
          (user) => !isPipeOperation(user.step.op),
        ));
    if (isUsed && expected?.kind !== 'pointer' && !(expected && this.dialect.leavesEarly))
      this.require(step, ref, actual);
    const invariant = this.test.invariants[index];
    if (!expected || !invariant) return;
    const isSuccess =
      position === RESULT &&
      expected.kind === 'int' &&
      contract.succeeds !== undefined &&
      BigInt(contract.succeeds) === expected.value;
    const members =
      type.kind === 'int' ? this.spec.api.constants.find(({ name }) => name === type.group)?.members : undefined;
    const subject = {
      actual,
      type,
      names: position === RESULT ? contract.resultNames : (members ?? []),
      isRequired: isUsed || isSuccess,
      language: this.spec.api.language,
      comparison,
    };
    const comparable = (other: Ref): Variable | undefined => {
      const variable = this.variables.get(keyOf(other));
      return expected.kind === 'copy' || (variable && pointee(variable.type)?.spelling === pointee(type)?.spelling)
        ? variable
        : undefined;
    };
    this.body.assert(index, [...groundComment(invariant), ...this.dialect.pins(subject, expected, comparable)]);
  }

  private defineResult(step: Step): string {
    const { operation } = this.spec.get(step.op);
    const { result } = operation;
    const noun =
      words((pointee(result) ?? result).spelling.replace(/<.*/, '')).findLast((word) => word.length > 1) ?? 'value';
    const wish =
      operation.kind === 'read'
        ? operation.field.name
        : isPipeOperation(step.op)
          ? step.op.replace(/^test_|\(.*/g, '')
          : step.op === OPEN_FILE
            ? 'descriptor'
            : isText(result)
              ? 'text'
              : result.kind === 'int' || result.kind === 'float'
                ? numberName(this.spec.get(step.op))
                : result.spelling.includes('std::')
                  ? this.nameFor(
                      { step: step.id },
                      operation.kind === 'call'
                        ? (words(ownName(step.op)).findLast((word) => word.length > 2) ?? noun)
                        : noun,
                    )
                  : this.spec.api.cpp
                    ? noun
                    : this.nameFor({ step: step.id }, noun);
    const name = this.names.take(this.claims.roleOf({ step: step.id }) ?? wish);
    this.variables.set(keyOf({ step: step.id }), { name, type: result });
    return name;
  }

  /** A C++ object is a variable, unless a call takes it over or destroys it. */
  private isVariable(ref: Ref): boolean {
    const { steps } = this.test.sequence;
    const takes = ({ step, index }: { step: Step; index: number }): boolean => {
      const role = this.spec.get(step.op).contract.roles[index];
      return role?.kind === 'object' && (role.effect === 'transfers' || role.effect === 'destroys');
    };
    const maker = this.spec.find(steps.find(({ id }) => id === ref.step)?.op ?? '');
    return (
      ref.arg === undefined && maker?.operation.result.cpp?.passing === 'value' && !this.users(ref, steps).some(takes)
    );
  }

  private isLeftToScope(step: Step): boolean {
    const ref = refIn(step.args[0]);
    return ref !== undefined && this.test.sequence.cleanup.includes(step) && this.isVariable(ref);
  }

  /** Declares a variable for the result, and gives the C value that it stands for. */
  private keepResult(step: Step, call: string): string {
    const { result, form } = this.spec.get(step.op).operation;
    const [name, { cpp }] = [this.defineResult(step), result];
    const known = (value: string): string => {
      this.variables.set(keyOf({ step: step.id }), { name: value, type: result });
      return value;
    };
    if (!cpp) this.body.assign(result, name, call);
    else if (cpp.passing === 'reference')
      this.body.assign({ spelling: result.spelling.replace(/\*$/, '&') }, name, call);
    else if (cpp.passing !== 'value') {
      this.body.assign({ spelling: 'std::string' }, name, cpp.passing === 'view' ? `test_string(${call})` : call);
      return known(`${name}.c_str()`);
    } else if (!this.isVariable({ step: step.id })) {
      this.body.assign(result, name, `new ${form === 'constructor' ? call : `${cpp.spelling}(${call})`}`);
      return name;
    } else if (form === 'constructor')
      this.body.add(`${cpp.spelling} ${name}${call.slice(cpp.spelling.length).replace(/^\(\)$/, '')};`);
    else this.body.assign({ spelling: isForAuto(cpp.spelling) ? 'auto' : cpp.spelling }, name, call);
    return cpp ? known(`&${name}`) : name;
  }

  private repeated(step: Step, call: string, limit: number, again: number): string {
    const { operation, contract } = this.spec.get(step.op);
    const [name, round] = [this.defineResult(step), this.names.take('round')];
    this.body.declare(declare(operation.result, name));
    this.body.declare(`int ${round}`);
    const value = nameOfValue(BigInt(again), contract.resultNames) ?? numberLiteral(again, operation.result);
    this.body.add(
      `for (${round} = 0; ${round} < ${limit}; ${round}++) {\n    ${name} = ${call};\n    if (${name} != ${value}) break;\n}`,
    );
    return name;
  }

  private loop(step: Step, args: readonly string[], { limit, counts = -1 }: NonNullable<Step['repeat']>): void {
    const { operation, params } = this.spec.get(step.op);
    const [round, param] = [this.names.take('round'), params[counts]];
    this.body.declare(`int ${round}`);
    const lines: string[] = [];
    let counter = round;
    if (step.args[counts]?.kind === 'text') {
      // The library may keep the pointer, so each key has room of its own.
      const keys = this.names.take('keys');
      this.body.declare(`static char ${keys}[${limit}][16]`);
      lines.push(`sprintf(${keys}[${round}], "${KEY_FORMAT}", ${round});`);
      counter = `${keys}[${round}]`;
    }
    if (param?.isExact) counter = cast(this.spec.api.language, param.type.spelling, counter);
    const call = spellOperation(operation, counts < 0 ? args : args.with(counts, counter));
    // A premise may ask whether the last round succeeded.
    const kept = isNumber(operation.result) && this.isNeeded({ step: step.id }) ? this.defineResult(step) : undefined;
    if (kept !== undefined) this.body.declare(declare(operation.result, kept));
    const dropped = this.spec.api.cpp && operation.result.kind !== 'void' ? `(void)${tight(call)};` : `${call};`;
    lines.push(kept === undefined ? dropped : `${kept} = ${lowered(operation.result, call)};`);
    const head = `for (${round} = 0; ${round} < ${limit}; ${round}++)`;
    this.body.add([`${head} {`, ...lines.map((line) => `    ${line}`), '}'].join('\n'));
    this.claims.after(step);
  }

  /** A field that is read only to tell it to a pipe in the next step needs no variable. */
  private isOnlyToldToPipe(step: Step): boolean {
    const { steps } = this.test.sequence;
    const [user, another] = this.users({ step: step.id });
    return (
      this.spec.get(step.op).operation.kind === 'read' &&
      user !== undefined &&
      !another &&
      user.step === steps[steps.indexOf(step) + 1] &&
      isPipeOperation(user.step.op) &&
      !this.claims.uses({ step: step.id })
    );
  }

  private step(step: Step): void {
    const { operation } = this.spec.get(step.op);
    if (operation.kind === 'construct') {
      const name = this.defineResult(step);
      this.body.declare(declare(operation.result, name));
      this.body.add(`memset(&${name}, 0, sizeof ${name});`);
      return this.claims.after(step);
    }
    if (this.isLeftToScope(step)) return;
    if (step.op === PIPE.loop) return this.body.beginLoop();
    if (operation.result.cpp?.definition) this.callback({ name: '', type: operation.result });
    const args = new ArgumentPrinter(this, step).print();
    if (this.dialect.beforeCall && operation.kind === 'call') this.body.add(this.dialect.beforeCall);
    if (step.repeat && step.repeat.while === undefined) return this.loop(step, args, step.repeat);
    const call = spellOperation(operation, args);
    if (showsPiece(step.op) || this.isOnlyToldToPipe(step))
      return void this.variables.set(keyOf({ step: step.id }), { name: call, type: operation.result });
    if (endsLoop(step.op)) {
      this.body.endLoop(call);
      return this.claims.after(step);
    }
    this.claims.before(step);
    const [expected, index] = this.expectedOf({ step: step.id });
    if (expected?.kind === 'thrown') {
      const subject = { actual: call, type: operation.result, names: [], isRequired: false };
      return this.body.assert(
        index,
        this.dialect.pins(subject, expected, () => undefined),
      );
    }
    let actual = lowered(operation.result, call);
    if (step.repeat?.while !== undefined) actual = this.repeated(step, actual, step.repeat.limit, step.repeat.while);
    else if (
      this.isNeeded({ step: step.id }) ||
      (expected?.kind === 'text' && expected.length > expected.text.length)
    ) {
      actual = this.keepResult(step, call);
    } else if (!expected && operation.kind !== 'read') {
      const isMacroValue =
        (operation.form === 'macro' || this.spec.api.cpp !== undefined) && operation.result.kind !== 'void';
      this.body.add(isMacroValue ? `(void)${tight(call)};` : `${call};`);
    }
    this.check(step, RESULT, actual, operation.result, actual === call ? comparisonOf(operation, args) : undefined);
    this.checkArguments(step, false);
    if (!this.mayKeepBuffers(step)) this.checkArguments(step, true);
    this.claims.after(step);
    for (const pointer of this.postponed.splice(0)) this.body.add(this.dialect.needs(pointer, this.spec.api.language));
  }

  /** A buffer that an object may have kept, or that is passed on, is checked at the end, since a later call may fill it. */
  private mayKeepBuffers({ id, op, args }: Step): boolean {
    const { roles, yields } = this.spec.get(op).contract;
    return (
      yields.length > 0 ||
      roles.some(({ kind }) => kind === 'object') ||
      args.some((_, index) => this.users(refAt(id, index)).length > 0)
    );
  }

  private checkArguments(step: Step, buffers: boolean): void {
    for (const index of step.args.keys()) {
      const variable = this.variables.get(keyOf(refAt(step.id, index)));
      if (variable && (variable.size !== undefined) === buffers) this.check(step, index, variable.name, variable.type);
    }
  }

  print(first: readonly string[]): TestStatement[] {
    const { sequence, observers, invariants } = this.test;
    const own = sequence.steps.filter(({ id }) => !observers.includes(id));
    const operates = own[setUpLength(this.spec, own)];
    for (const step of sequence.steps) {
      if (step === operates) this.body.space();
      this.step(step);
    }
    for (const step of sequence.steps) if (this.mayKeepBuffers(step)) this.checkArguments(step, true);
    for (const [index, invariant] of invariants.entries()) {
      if (!isPinned(invariant) || invariant.ref) continue;
      const { expected } = invariant;
      const actual = invariant.isStream ? CALLBACK_STREAM : expected.kind === 'int' ? CALLBACK_COUNTER : CALLBACK_LOG;
      const counter = { actual, type: LONG, names: [], isRequired: false };
      this.body.assert(
        index,
        this.dialect.pins(counter, expected, () => undefined),
      );
    }
    if (operates || sequence.cleanup.length > 1) this.body.space();
    for (const step of sequence.cleanup) this.step(step);
    return this.body.finish(first);
  }
}

/** `first` are lines to run before the sequence. */
export function printBody(
  context: FileContext,
  test: SequenceTest,
  dialect = SUITE,
  first: readonly string[] = [],
): TestStatement[] {
  return new BodyPrinter(context, test, dialect).print(first);
}
