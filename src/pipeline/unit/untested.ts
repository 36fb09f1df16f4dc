// Says why no test runs a focal method.
import { join } from 'node:path';
import type { Method } from '../../source/index/facts.js';
import { onceOnly } from '../../suite/unit/inside.js';
import type { UnitTarget } from '../../suite/unit/target.js';
import type { EngineWork } from './engine.js';
import type { ByModel } from './model.js';

export interface Generation extends Pick<ByModel, 'writers'> {
  readonly project: UnitTarget;
  readonly engine: EngineWork | undefined;
  readonly interrupted: boolean;
}

export function whyUntested({ project, engine, writers, interrupted }: Generation, method: Method): string {
  const { entries, index, library, settings } = project;
  const writer = writers.find((each) => each.method === method);
  const ofModel =
    writer &&
    (writer.whyNoTests ??
      `no test of the model's could be kept${writer.attempts[0]?.reason ? ` (${writer.attempts[0].reason})` : ''}`);
  const unreached = (name: string | undefined): string | undefined =>
    engine?.unreached.find((each) => each.name === name)?.reason;
  // `unreached` is of the plain form, and a test may yet be dropped on its way to a framework.
  const unbuilt = [...(engine?.attempts.values() ?? [])].find(
    (each) => each.method === method && each.fate === 'uncompiled',
  );
  const ofEngine = (): string | undefined => {
    const [[own], [way]] = [entries.namesOf(method), entries.to(method)];
    const [leftOut, isInMain] = [entries.whyLeftOut(method), library.mains.includes(join(library.root, method.file))];
    if (leftOut && isInMain && way === undefined) return leftOut;
    const unnamed = onceOnly(library, index).has(method.declared.file)
      ? `a test cannot include ${method.declared.file}, which defines a function that is not inline`
      : method.name.includes('<')
        ? 'the engine has no instance of its template'
        : 'a test cannot name it';
    const hidden =
      method.access === 'public'
        ? (leftOut ?? unnamed)
        : `it is ${method.access === 'local' ? 'local to its source file' : method.access}`;
    if (way === undefined)
      return `${hidden}, and ${index.callersOf(method).length > 0 ? 'a test can call none of its callers' : 'nothing in the project calls it'}`;
    if (settings.llm.without.includes('engine')) return undefined;
    if (interrupted) return 'the run was interrupted';
    if (unbuilt) return `its test was dropped: ${unbuilt.reason}`;
    if (own !== undefined) return unreached(own) ?? 'no test of it asserted anything stable';
    return `${hidden}, and ${unreached(way) ? `its caller ${way} has no test: ${unreached(way)}` : `the search found no way to it through ${way}`}`;
  };
  return [ofEngine(), ofModel].filter(Boolean).join('; and ');
}
