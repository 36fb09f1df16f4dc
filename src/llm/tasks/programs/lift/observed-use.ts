// What a valid call shows about its function: the values that it takes, and where it takes NULL.
import { isUsableText } from '../../../../contracts/samples.js';
import { type Contract, noted, type Role } from '../../../../program/contract.js';
import type { ApiSpec } from '../../../../program/api-spec.js';
import type { Arg, Step } from '../../../../program/sequence.js';

const MOST_SAMPLES = 40;
const MOST_CONSTANTS = 200;

function extended<T>(known: readonly T[], more: readonly T[], most: number): readonly T[] {
  const added = more.filter((each) => !known.some((other) => JSON.stringify(other) === JSON.stringify(each)));
  return added.length === 0 || known.length >= most ? known : [...known, ...added];
}

/** The same role, if it already offers that value. */
export function withSample(spec: ApiSpec, role: Role, arg: Arg): Role {
  if (role.kind === 'bytes' && arg.kind === 'text' && role.style !== 'path' && isUsableText(arg.text)) {
    const samples = extended(role.samples, [arg.text], MOST_SAMPLES);
    return samples === role.samples ? role : { ...role, samples };
  }
  if (role.kind !== 'number') return role;
  const named =
    arg.kind === 'constant' ? arg.names.map((name) => ({ name, value: spec.constants.get(name) ?? 0 })) : [];
  const constants = extended(role.constants, named, MOST_CONSTANTS);
  const samples = extended(role.samples, arg.kind === 'number' ? [arg.value] : [], MOST_SAMPLES);
  return constants === role.constants && samples === role.samples ? role : { ...role, constants, samples };
}

function withArgumentsOf(spec: ApiSpec, { op, args }: Step): Contract {
  const { contract: before, params } = spec.get(op);
  return args.reduce((contract, arg, index) => {
    const role = contract.roles[index];
    if (!role) return contract;
    if (arg.kind === 'null' && role.kind !== 'context' && !contract.nullable.includes(index)) {
      const subject = params[index]?.name ?? '';
      const evidence = {
        subject,
        topic: 'null',
        claim: 'may be NULL',
        source: 'model',
        detail: 'a program passed it, and ran cleanly',
      } as const;
      return noted(contract, evidence, { nullable: [...contract.nullable, index] });
    }
    const changed = withSample(spec, role, arg);
    return changed === role ? contract : { ...contract, roles: contract.roles.with(index, changed) };
  }, before);
}

export function withObservedUse(before: ApiSpec, steps: readonly Step[]): ApiSpec {
  return steps.reduce((spec, step) => {
    const contract = withArgumentsOf(spec, step);
    return contract === spec.contracts[step.op] ? spec : spec.with({ [step.op]: contract });
  }, before);
}
