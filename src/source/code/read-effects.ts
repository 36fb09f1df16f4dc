// Compiles the library to LLVM's IR, and reads from that what each function does with its pointers.
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pMap from 'p-map';
import { type Api, withFacts } from '../../program/api.js';
import type { ParamFacts, PointerEffects } from '../../program/code-facts.js';
import { contentId } from '../../program/content-id.js';
import { extensionOf } from '../../program/language.js';
import { LENIENT, type Unit } from '../../build/flags.js';
import type { Library } from '../../build/library.js';
import { runTool } from '../../build/variants.js';
import { cached, withScratch } from '../../system/cache.js';
import type { Machine } from '../../system/machine.js';
import { release } from '../../system/release.js';
import { IrModule, valueOf } from './ir-module.js';
import { EFFECTS, type PointerFlow, PointerFollower } from './pointer-flow.js';
import { type CallProbe, callProbe, probeName, probeParam } from './probe.js';
import { unitsToRead } from './units.js';

type EffectFacts = Pick<ParamFacts, 'effects' | 'someEffects' | 'keptBy'>;

/** As for -O1, which also gives the bodies of the standard library's templates, but with none of its costly passes. */
const TO_IR = ['-c', '-emit-llvm', '-O1', '-Xclang', '-disable-llvm-passes', '-fno-discard-value-names'];
/** Gives the C library's functions their attributes, and takes local variables out of memory. */
const PASSES = '-passes=inferattrs,function(sroa)';

const optOf = ({ toolchain }: Machine): string => join(toolchain.bin, 'opt');

function factsOf({ does, may, holders }: PointerFlow, positionOf: (holder: number) => number): EffectFacts {
  const known = EFFECTS.flatMap((effect) => {
    const isSeen = does.has(effect) || (effect === 'keeps' && holders.size > 0);
    return isSeen || !may.has(effect) ? [[effect, isSeen] as const] : [];
  });
  const [holder] = holders;
  const found: Partial<PointerEffects> = Object.fromEntries(known);
  const { reads = false, writes = false, keeps = false, frees = false } = found;
  return {
    ...(known.length === EFFECTS.length ? { effects: { reads, writes, keeps, frees } } : { someEffects: found }),
    ...(holder !== undefined && positionOf(holder) >= 0 && { keptBy: positionOf(holder) }),
  };
}

async function readEffects(
  machine: Machine,
  library: Library,
  probe: CallProbe,
  folder: string,
): Promise<[string, EffectFacts[]][]> {
  const moduleOf = async ({ file, flags }: Pick<Unit, 'file' | 'flags'>, index: number): Promise<IrModule> => {
    const run = async (...command: string[]): Promise<boolean> => (await runTool(machine, library, folder, command)).ok;
    const isMade =
      (await run(machine.toolchain.clang, ...flags, ...LENIENT, ...TO_IR, file, '-o', `${index}.bc`)) &&
      (await run(optOf(machine), '-S', PASSES, `${index}.bc`, '-o', `${index}.ll`));
    return new IrModule(isMade ? await readFile(join(folder, `${index}.ll`), 'latin1') : '');
  };
  const file = `probe${extensionOf(library)}`;
  await writeFile(join(folder, file), probe.text);
  const units = [{ file, flags: probe.flags }, ...unitsToRead(library)];
  const modules = await pMap(units, moduleOf, { concurrency: machine.jobs });
  return new PointerFollower(modules).settled((flowOf) =>
    probe.called.flatMap(({ name, params }, index): [string, EffectFacts[]][] => {
      const compiled = modules[0]?.functions.get(`@${probeName(index)}`);
      if (!compiled) return [];
      // A struct that is passed by value may take several of the compiled parameters, or none.
      const positions = compiled.params.map((each) =>
        params.findIndex((_, at) => valueOf(each) === `%${probeParam(at)}`),
      );
      const all = params.map(({ type }, at) =>
        type.kind === 'pointer' && type.to.kind !== 'function' && positions.includes(at)
          ? factsOf(flowOf(compiled, positions.indexOf(at)), (holder) => positions[holder] ?? -1)
          : {},
      );
      return [[name, all]];
    }),
  );
}

/** `compiling` names the functions of which a call is known to compile. The answer is cached with the library's build. */
export async function withEffects(
  machine: Machine,
  library: Library,
  api: Api,
  compiling: ReadonlySet<string>,
): Promise<Api> {
  if (!existsSync(optOf(machine))) return api;
  const probe = callProbe(library, api, (name) => compiling.has(name));
  const key = contentId([release().fingerprints.source, probe.text, probe.flags]);
  const found = new Map(
    await cached(join(library.home, `effects-${key}`), () =>
      withScratch((folder) => readEffects(machine, library, probe, folder)),
    ),
  );
  return withFacts(
    api,
    (name, code) =>
      code && { ...code, params: code.params.map((each, index) => ({ ...each, ...found.get(name)?.[index] })) },
  );
}
