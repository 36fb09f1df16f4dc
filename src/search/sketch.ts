// A sketch is the calls of one of the project's own tests, read from its text. This makes a valid sequence of one, or
// of a part of a long one.
import type { Sketch, SketchedCall } from '../contracts/sketches.js';
import { objectArg } from '../program/lifetimes.js';
import type { Callable } from '../program/api-spec.js';
import { type Arg, isBytes, RESULT, type Ref, refAt, refIn, refTo, type Step } from '../program/sequence.js';
import { fitsRole } from '../program/validate.js';
import { Builder, MAX_BODY, type BuilderContext } from './builder.js';

export class SketchFollower {
  private readonly builder: Builder;
  private readonly variables = new Map<string, Ref>();

  constructor(private readonly context: BuilderContext) {
    this.builder = new Builder(context);
  }

  private given(callable: Callable, { args }: SketchedCall): (Arg | undefined)[] {
    return callable.contract.roles.map((role, index) => {
      const arg = args[index];
      if (typeof arg !== 'string')
        return arg &&
          role.kind !== 'length' &&
          (role.kind !== 'bytes' || isBytes(arg)) &&
          fitsRole(callable, index, arg)
          ? arg
          : undefined;
      const ref = this.variables.get(arg);
      const object = ref && this.builder.lifetimes.find(refTo(ref));
      return role.kind === 'object' && object && this.builder.lifetimes.accepts(callable, index, role, object, [])
        ? objectArg(role, object.ref)
        : undefined;
    });
  }

  private remember({ args, target }: SketchedCall, callable: Callable, step: Step): void {
    for (const [index, arg] of args.entries()) {
      const ref = step.args[index]?.kind === 'cell' ? refAt(step.id, index) : refIn(step.args[index]);
      if (typeof arg === 'string' && /^\w/.test(arg) && ref) this.variables.set(arg, ref);
    }
    if (callable.contract.yields.some(({ position }) => position === RESULT))
      for (const name of ['', target ?? '']) this.variables.set(name, { step: step.id });
  }

  private add(call: SketchedCall): void {
    const { catalogue, random } = this.context;
    const options = call.ops
      .flatMap((op) => catalogue.usableNamed(op) ?? [])
      .map((callable) => ({ callable, given: this.given(callable, call), luck: random.fraction() }));
    const fit = ({ given, luck }: (typeof options)[number]): number => given.filter(Boolean).length + luck;
    const [best] = options.sort((a, b) => fit(b) - fit(a));
    const step = best && this.builder.complete(best.callable, best.given);
    if (best && step) this.remember(call, best.callable, step);
  }

  follow(sketch: Sketch): Builder {
    const { random } = this.context;
    const isLong = sketch.length > MAX_BODY / 2;
    // A long test sets its objects up once, and then does one thing after another.
    const opening = isLong ? random.below(6) : 0;
    const start = isLong ? random.between(opening, sketch.length - 3) : 0;
    const share = isLong ? random.pick([1, 1, 0.6, 0.3]) : 1;
    for (const call of [...sketch.slice(0, opening), ...sketch.slice(start).filter(() => random.chance(share))])
      if (this.builder.steps.length < MAX_BODY) this.add(call);
    return this.builder;
  }
}
