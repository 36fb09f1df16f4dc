// Follows a pointer through a library's IR, from one function to the next and across its files. For a function that the
// library does not define, the attributes that LLVM has inferred say what it does.
import type { PointerEffects } from '../../program/code-facts.js';
import { type Instruction, type IrFunction, type IrModule, valueOf } from './ir-module.js';

export type Effect = keyof PointerEffects;
export const EFFECTS: readonly Effect[] = ['reads', 'writes', 'keeps', 'frees'];

/** What a function does with one of its parameters. It only ever grows. */
export class PointerFlow {
  /** Seen on some path. `keeps` is left for memory that no parameter leads to. */
  readonly does = new Set<Effect>();
  /** Not ruled out, since the pointer went where it cannot be followed. */
  readonly may = new Set<Effect>();
  /** The parameters in whose memory it is stored. */
  readonly holders = new Set<number>();
  isReturned = false;

  get size(): number {
    return this.does.size + this.may.size + this.holders.size + Number(this.isReturned);
  }

  lose(): void {
    for (const effect of EFFECTS) this.may.add(effect);
  }
}

/** Instructions whose result points into the same object as an operand does. */
const DERIVES = /^(bitcast|addrspacecast|phi|select|freeze|ptrtoint|inttoptr|add|and|or|insertvalue|extractvalue)$/;
/** Instructions that only look at the address. */
const LOOKS = /^(icmp|sub|xor|mul|[su](div|rem)|[al]shr|shl|trunc|[sz]ext|switch)$/;
const FREES = /^@(c?free|realloc(array)?|_Zd[la]Pv\w*)$/;
const DEEPEST = 60;

function ofDeclaration({ name, params, attributes }: IrFunction, index: number): PointerFlow {
  const flow = new PointerFlow();
  const has = (pattern: RegExp): boolean => pattern.test(params[index] ?? '');
  // Before LLVM 16 a function is `readonly`, and before 21 a parameter is `nocapture`.
  const isPure = /\breadnone\b|\bmemory\(none\)/.test(attributes);
  const onlyReads = /\breadonly\b|\bmemory\((argmem: )?read\)/.test(attributes);
  const isLetGo = has(/\bnocapture\b|\bcaptures\(none\)/);
  if (FREES.test(name) && index === 0) flow.does.add('frees');
  else if (isPure || onlyReads || isLetGo || has(/\b(returned|readonly)\b/)) {
    if (has(/\bwriteonly\b/)) flow.does.add('writes');
    else if (onlyReads || has(/\breadonly\b/)) flow.does.add('reads');
    else if (!isPure && !has(/\breadnone\b/)) {
      flow.may.add('reads').add('writes');
      if (!/\bnofree\b/.test(attributes) || /close/.test(name)) flow.may.add('frees');
    }
    flow.isReturned = !isLetGo;
    if (!isLetGo && !isPure && !onlyReads && !has(/\breturned\b/)) flow.may.add('keeps');
  } else flow.lose();
  return flow;
}

export class PointerFollower {
  private readonly exported = new Map<string, IrFunction>();
  private readonly flows = new Map<IrFunction, PointerFlow[]>();
  /** The flows that were worked out in this round, and whether any of them grew. */
  private readonly visited = new Set<PointerFlow>();
  private hasGrown = false;

  constructor(modules: readonly IrModule[]) {
    for (const { functions } of modules)
      for (const [name, each] of functions) if (each.body && !each.isLocal) this.exported.set(name, each);
  }

  /** Recursion leaves a flow short at first, so all are worked out again until none grows. */
  settled<T>(ask: (flowOf: (callee: IrFunction, index: number) => PointerFlow) => T): T {
    for (;;) {
      this.visited.clear();
      this.hasGrown = false;
      const answer = ask((callee, index) => this.flowOf(callee, index, 0));
      if (!(this.hasGrown as boolean)) return answer;
    }
  }

  private flowOf(callee: IrFunction, index: number, depth: number): PointerFlow {
    if (!callee.body) return ofDeclaration(callee, index);
    const known = this.flows.get(callee) ?? [];
    this.flows.set(callee, known);
    const flow = (known[index] ??= new PointerFlow());
    if (this.visited.has(flow)) return flow;
    this.visited.add(flow);
    const [before, param] = [flow.size, callee.params[index] ?? '...'];
    if (/\bbyval\b/.test(param)) flow.does.add('reads');
    else if (param === '...' || depth > DEEPEST) flow.lose();
    else this.follow(callee, valueOf(param), flow, depth);
    this.hasGrown ||= flow.size > before;
    return flow;
  }

  private follow(within: IrFunction, start: string, flow: PointerFlow, depth: number): void {
    const derived = new Set([start]);
    const storedAt: string[] = [];
    // The set grows during the loop.
    for (const value of derived)
      for (const user of within.body?.().users.get(value) ?? []) {
        const { opcode, operands, result } = user;
        let derives = DERIVES.test(opcode) || (opcode === 'getelementptr' && operands[0] === value);
        if (user.callee !== undefined) derives = this.pass(within, user, value, { flow, storedAt, depth });
        else if (opcode === 'load') flow.does.add('reads');
        else if (opcode === 'ret') flow.isReturned = true;
        else if (opcode === 'store') {
          if (operands[1] === value) flow.does.add('writes');
          if (operands[0] === value) storedAt.push(operands[1] ?? '');
        } else if (/^(atomicrmw|cmpxchg)$/.test(opcode) && operands[0] === value) flow.does.add('reads').add('writes');
        else if (!derives && opcode !== 'getelementptr' && !LOOKS.test(opcode)) flow.lose();
        if (derives && result) derived.add(result);
      }
    // An object that points into itself keeps nothing.
    for (const address of storedAt) if (!derived.has(address)) this.keep(within, address, flow, start);
  }

  /** Adds what the callee does with `value`. True if the call's result may point into the same object. */
  private pass(
    { module }: IrFunction,
    { callee: name = '', operands }: Instruction,
    value: string,
    { flow, storedAt, depth }: { flow: PointerFlow; storedAt: string[]; depth: number },
  ): boolean {
    const declared = module.functions.get(name);
    const callee = declared?.body ? declared : (this.exported.get(name) ?? declared);
    if (!callee) flow.lose();
    let isReturned = false;
    for (const [index, operand] of operands.entries()) {
      if (!callee || operand !== value) continue;
      const inner = this.flowOf(callee, index, depth + 1);
      for (const effect of inner.does) flow.does.add(effect);
      for (const effect of inner.may) flow.may.add(effect);
      for (const holder of inner.holders) storedAt.push(operands[holder] ?? '');
      isReturned ||= inner.isReturned;
    }
    return isReturned;
  }

  /** Notes a store of the pointer by where its address comes from. */
  private keep({ body, params }: IrFunction, address: string, flow: PointerFlow, start: string): void {
    const sources = new Set([address]);
    for (const value of sources) {
      const { opcode = '', operands = [] } = body?.().definitions.get(value) ?? {};
      const holder = value === '' ? -1 : params.findIndex((each) => valueOf(each) === value);
      if (value === start) continue;
      if (holder >= 0) flow.holders.add(holder);
      // It may be taken out of a local variable again, and that is not followed.
      else if (opcode === 'alloca') flow.lose();
      else if (opcode === 'getelementptr' || opcode === 'load') sources.add(operands[0] ?? '');
      else if (DERIVES.test(opcode)) for (const each of operands.slice(Number(opcode === 'select'))) sources.add(each);
      else flow.does.add('keeps');
    }
  }
}
