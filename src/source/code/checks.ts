// Follows an API function's parameters through the functions that it calls, and finds the guards and assertions on them.
import type { Param } from '../../program/api.js';
import type { ParamCheck } from '../../program/code-facts.js';
import { firstOfEach } from '../../program/lists.js';
import {
  type BranchArm,
  type BranchEvent,
  type KnownFunctions,
  limited,
  mapTerm,
  negated,
  type PathCondition,
  paramsIn,
  type CodeTerm,
  UNKNOWN,
} from './summary.js';
import { type TestedParam, testedBy } from './tested-params.js';

/** A check with the condition that it accepts, and the conditions under which it is reached. */
export interface FoundCheck extends TestedParam, Pick<ParamCheck, 'kind' | 'file' | 'line' | 'text'> {
  readonly accepts: CodeTerm;
  readonly path: readonly PathCondition[];
}

/** How far parameters are followed: in levels of calls, and in branches and calls for one function of the API. */
const MOST = { levels: 5, events: 4000 };

/** Functions of the C library that set all that their first argument points to. */
const OVERWRITES = /^(__builtin_)?(mem(set|cpy|move)|bzero)$/;

/** The term as its function's caller sees it. */
function substituted(term: CodeTerm, args: readonly CodeTerm[], isLate: boolean | undefined): CodeTerm {
  return limited(
    mapTerm(term, (part) => {
      if (part.kind === 'field' && part.parts[0].kind === 'unknown') return part.parts[0];
      if (part.kind !== 'param')
        return isLate && (part.kind === 'field' || part.kind === 'call') ? { ...part, isLate } : part;
      const arg = args[part.index] ?? UNKNOWN;
      return part.isChanged
        ? mapTerm(arg, (each) => (each.kind === 'param' ? { ...each, isChanged: true } : each))
        : arg;
    }),
  );
}

export class CheckFinder {
  private readonly results = new Map<string, CodeTerm>();
  private readonly endings = new Map<string, 'stops' | 'leaves' | undefined>();

  constructor(private readonly functions: KnownFunctions) {}

  /** Replaces each call of a function that only returns a value with that value. */
  expanded(term: CodeTerm): CodeTerm {
    return limited(
      mapTerm(term, (part) => {
        const callee = part.kind === 'call' ? this.functions.get(part.key) : undefined;
        if (part.kind !== 'call' || !callee) return part;
        // What a function makes of several arguments, or one of the library's makes of any, tests none of them.
        if (!callee.isOwn) return part.parts.length === 1 ? part : UNKNOWN;
        const value = substituted(this.resultOf(part.key), part.parts, part.isLate);
        return value.kind === 'unknown' && part.parts.length === 1 ? part : value;
      }),
    );
  }

  /** A function that comes round to itself has none. */
  private resultOf(key: string): CodeTerm {
    if (!this.results.has(key)) {
      this.results.set(key, UNKNOWN);
      this.results.set(key, this.expanded(this.functions.get(key)?.body?.result ?? UNKNOWN));
    }
    return this.results.get(key) ?? UNKNOWN;
  }

  /** How a call ends that never returns: it `stops` the program, or `leaves` for a handler of errors. */
  private ending(key: string): 'stops' | 'leaves' | undefined {
    if (this.endings.has(key)) return this.endings.get(key);
    this.endings.set(key, undefined);
    const { name = '', neverReturns = false, body } = this.functions.get(key) ?? {};
    const calls = body?.events.filter((event) => event.kind === 'call') ?? [];
    const isFinal = neverReturns || calls.some(({ path, key: each }) => path.length === 0 && this.ending(each));
    const leaves = body
      ? body.throws || calls.some((each) => this.ending(each.key) === 'leaves')
      : /jmp|throw/.test(name);
    const ending = isFinal ? (leaves ? 'leaves' : 'stops') : undefined;
    this.endings.set(key, ending);
    return ending;
  }

  /** The arm that refuses or corrects the values of the parameter at `index`, if one does. */
  private refusingArm({ arms, later }: BranchEvent, index: number): number {
    const only = (test: (arm: BranchArm) => boolean): number =>
      test(arms[0]) === test(arms[1]) ? -1 : arms.findIndex(test);
    const leaves = (arm: BranchArm): boolean => arm.leaves || arm.calls.some((key) => this.ending(key));
    const found = [
      only(({ changes }) => changes.includes(index)),
      only((arm) => !arm.uses.includes(index) && (leaves(arm) || !later.includes(index))),
      only((arm) => leaves(arm) && !arm.gives.includes(index)),
    ];
    return found.find((arm) => arm >= 0) ?? -1;
  }

  private checksAt(
    branch: BranchEvent,
    seen: (term: CodeTerm) => CodeTerm,
    params: readonly Param[],
  ): Omit<FoundCheck, 'path'>[] {
    const { file, line, text, arms, condition } = branch;
    const stops = arms.map(({ calls }) => calls.some((key) => this.ending(key) === 'stops'));
    const kind = stops[0] === stops[1] ? 'guard' : 'assertion';
    return [...new Set(paramsIn(condition))].flatMap((own) => {
      const refusing = kind === 'assertion' ? stops.indexOf(true) : this.refusingArm(branch, own);
      if (refusing < 0) return [];
      const accepts = seen(refusing === 0 ? negated(condition) : condition);
      const passed = paramsIn(seen({ kind: 'param', index: own }));
      return testedBy(accepts, params, this.functions)
        .filter(({ index }) => passed.includes(index))
        .map((tested) => ({ ...tested, kind, file, line, text, accepts }));
    });
  }

  /** The checks that a function makes of its own parameters, in the order in which they would run, and what it assigns to. */
  find(key: string, params: readonly Param[]): { checks: FoundCheck[]; stored: CodeTerm[] } {
    const stored: CodeTerm[] = [];
    const found: FoundCheck[] = [];
    const visited = new Set<string>();
    let events = 0;
    const visit = (
      callee: string,
      args: readonly CodeTerm[],
      outer: () => PathCondition[],
      isLate: boolean,
      level: number,
    ): void => {
      const { body } = this.functions.get(callee) ?? {};
      const mark = JSON.stringify([callee, args]);
      // The function's own body is read whatever its callees have used up.
      if (!body || level > MOST.levels || visited.has(mark) || (events > MOST.events && level > 1)) return;
      events += body.events.length;
      visited.add(mark);
      const seen = (term: CodeTerm): CodeTerm => substituted(this.expanded(term), args, isLate);
      const pathTo = (path: readonly PathCondition[]): PathCondition[] => [
        ...outer(),
        ...path.map((each) => ({ ...each, holds: seen(each.holds) })),
      ];
      for (const place of body.stored) stored.push(seen(place));
      for (const event of body.events) {
        if (event.kind === 'branch') {
          for (const check of this.checksAt(event, seen, params))
            found.push({ ...check, path: check.kind === 'assertion' ? pathTo(event.path) : [] });
        } else if (OVERWRITES.test(this.functions.get(event.key)?.name ?? ''))
          stored.push(seen(event.args[0] ?? UNKNOWN));
        else if (this.functions.get(event.key)?.body) {
          const passed = event.args.map(seen);
          if (passed.flatMap(paramsIn).length > 0)
            visit(event.key, passed, () => pathTo(event.path), isLate || event.isLate, level + 1);
        }
      }
    };
    visit(
      key,
      params.map((_, index) => ({ kind: 'param', index })),
      () => [],
      false,
      0,
    );
    const checks = firstOfEach(found, ({ index, of, kind, file, line, text }) =>
      [index, of, kind, file, line, text].join(),
    );
    return { checks, stored };
  }
}
