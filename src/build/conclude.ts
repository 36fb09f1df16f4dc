// Picks the library out of all that a build makes: its sources, headers, flags and language.
import { basename, join, parse, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { isCppSource, isSource, mainNameOf } from '../program/language.js';
import { UsageError } from '../system/errors.js';
import { isInside, readBytes } from '../system/files.js';
import { definesMain, partOf, partOfFolder } from './classify.js';
import { LENIENT, type Unit, valuesOf } from './flags.js';
import { featuresAmong, publicHeaders } from './headers.js';
import { headerOnlyUnit, languageOfHeaders, languageOfUnits, standardOf } from './languages.js';
import type { Library } from './library.js';
import { includedSources } from './own-files.js';
import { repeatsOf, withoutIncluded } from './repeats.js';
import type { Settings } from './settings.js';
import { BuildFailure, type Description, type BuildWorkspace, type Target } from './systems/system.js';

/** The files that a setting's paths and patterns name. One that names none is a mistake. */
export function chosenFiles(
  settings: Settings,
  key: 'sources' | 'headers',
  files: readonly string[],
): string[] | undefined {
  const matches = settings.build[key]?.flatMap((pattern) => {
    const isMatch = picomatch(pattern);
    const found = files.filter((file) => file === pattern || isMatch(file));
    if (found.length > 0) return found;
    throw new UsageError(
      `${settings.locate('build', key, pattern)}: no file matches "${pattern}"`,
      "Give paths from the library's root.",
    );
  });
  return matches && [...new Set(matches)];
}

/** All the targets, or the one in build.target with those that it depends on. */
function chosenTargets({ targets }: Description, workspace: BuildWorkspace, settings: Settings): readonly Target[] {
  const named = targets.filter(({ name }) => name === workspace.target);
  if (workspace.target === undefined) return targets;
  if (named.length > 0) return targets.filter((each) => named.includes(each) || each.isNeeded);
  const known = [...new Set(targets.flatMap(({ name }) => name || []))];
  throw new UsageError(
    `${settings.locate('build', 'target')}: the build has no library target "${workspace.target}"`,
    known.length > 0 ? `Name one of these: ${known.join(', ')}.` : 'Remove the line: the build names no target.',
  );
}

async function selectUnits(
  targets: readonly Target[],
  workspace: BuildWorkspace,
  settings: Settings,
): Promise<Pick<Library, 'units' | 'mains'>> {
  const built = new Map<string, Unit>();
  for (const unit of targets.flatMap((target) => target.units)) if (!built.has(unit.file)) built.set(unit.file, unit);
  const inNamedTarget = new Set(
    targets
      .filter(({ name, isProgram }) => name !== '' && !isProgram)
      .flatMap(({ units }) => units.map(({ file }) => file)),
  );
  // A file that a library target links is its own even where its name suggests a test.
  const part = (file: string): string =>
    isInside(workspace.root, file)
      ? (inNamedTarget.has(file) ? partOfFolder : partOf)(relative(workspace.root, file), workspace.withPrograms)
      : 'library';
  const hasMain = ({ file }: Unit): boolean => definesMain(readBytes(file));
  const guessed = [...built.values()]
    .filter(
      (unit) =>
        (inNamedTarget.has(unit.file) || part(unit.file) !== 'usage') && (workspace.withPrograms || !hasMain(unit)),
    )
    .map((unit) => ({ ...unit, own: part(unit.file) === 'library' }));
  const chosen = chosenFiles(settings, 'sources', workspace.files)?.map((file) => join(workspace.root, file));
  const first =
    chosen?.map((file) => ({ flags: [], warnings: [], ...(built.get(file) ?? guessed[0]), file, own: true })) ??
    guessed;
  const repeats = await repeatsOf(first, targets, workspace);
  const units = [
    ...first,
    ...repeats.map((unit) => ({ ...unit, own: first.some(({ file, own }) => own && file === unit.file) })),
  ];
  const { include, defines, standard } = settings.build;
  const added = (file: string): string[] => [
    ...include.map((folder) => `-I${resolve(workspace.root, folder)}`),
    ...defines.map((define) => `-D${define}`),
    ...(standard && standard.includes('++') === isCppSource(file) ? [`-std=${standard}`] : []),
  ];
  // A C library may come with a C++ wrapper, which is left out.
  const isCpp = languageOfUnits(units.filter(({ own }) => own)) === 'c++';
  const sorted: Library['units'] = units
    .filter(({ file }) => isCpp || !isCppSource(file))
    .map((unit) => ({ ...unit, flags: [...unit.flags, ...added(unit.file)] }))
    .sort((a, b) => (a.file === b.file ? 0 : a.file < b.file ? -1 : 1));
  const all = await withoutIncluded(sorted, workspace);
  const mains = workspace.withPrograms ? all.filter(hasMain) : [];
  const renamed = (unit: Library['units'][number]): Library['units'][number] =>
    mains.includes(unit) ? { ...unit, flags: [...unit.flags, `-Dmain=${mainNameOf(unit.file)}`] } : unit;
  return { units: all.map(renamed), mains: mains.map(({ file }) => file) };
}

function omittedUnits(
  { targets }: Description,
  chosen: readonly Target[],
  units: readonly Unit[],
  settings: Settings,
): Library['omitted'] {
  const included = new Set(units.flatMap(includedSources));
  const reasonFor = (unit: Unit, target: Target): string | undefined => {
    const taken = units.filter(({ file }) => file === unit.file);
    if (taken.length > 0)
      return taken.some(({ flags }) => valuesOf('-D', unit.flags).every((define) => flags.includes(`-D${define}`)))
        ? undefined
        : 'but only when that is compiled with other macros, for another library of the build. Choose it with build.target';
    if (included.has(unit.file)) return 'which Holdfast compiles only as part of the source that includes it';
    if (settings.build.sources) return 'which build.sources leaves out';
    if (!chosen.includes(target)) return 'which is in another target than build.target';
    if (definesMain(readBytes(unit.file))) return 'which Holdfast leaves out since it defines main';
    return isCppSource(unit.file) && languageOfUnits(units) === 'c'
      ? 'which Holdfast leaves out since it is C++ in a C library'
      : 'which Holdfast takes for a test or an example';
  };
  const omitted = targets.flatMap((target) =>
    target.units.flatMap((unit) => {
      const reason = reasonFor(unit, target);
      return reason === undefined ? [] : { ...unit, reason };
    }),
  );
  return [...new Map(omitted.map((unit) => [JSON.stringify(unit), unit])).values()];
}

const isLibrarySource = (file: string): boolean => isSource(file) && partOf(file) === 'library';

/** A build that names no standard is taken for C89 if its sources keep to that. */
async function keepsToC89(units: readonly Unit[], workspace: BuildWorkspace): Promise<boolean> {
  const strict = [
    '-std=gnu89',
    '-Wno-everything',
    '-Werror=declaration-after-statement',
    '-Werror=gcc-compat',
    '-Werror=c99-extensions',
  ];
  for (const { file, flags } of units.slice(0, 12)) {
    const command = [workspace.clang, '-fsyntax-only', ...flags, ...LENIENT.slice(1), ...strict, file];
    if (!(await workspace.run(command, workspace.build)).ok) return false;
  }
  return true;
}

/** The user's settings win over each guess. */
export async function conclude(
  description: Description,
  workspace: BuildWorkspace,
  settings: Settings,
): Promise<Omit<Library, 'system' | 'home' | 'failures'>> {
  const chosen = chosenTargets(description, workspace, settings);
  const { units, mains } = await selectUnits(chosen, workspace, settings);
  const own = units.filter((unit) => unit.own);
  const hasSources = workspace.files.some(
    (file) => isLibrarySource(file) && !definesMain(readBytes(join(workspace.root, file))),
  );
  if (own.length === 0 && description.installed.length === 0 && hasSources)
    throw new BuildFailure('it builds no library from C or C++ sources');
  const language = own.length > 0 ? languageOfUnits(own) : languageOfHeaders(workspace);
  const first =
    own.find(({ file }) => isCppSource(file) === (language === 'c++')) ?? headerOnlyUnit(workspace, settings);

  const targets = [
    ...new Set(
      chosen
        .filter((target) => target.name !== '' && !target.isProgram)
        .sort((a, b) => b.units.length - a.units.length || a.name.length - b.name.length)
        .map(({ name }) => name),
    ),
  ];
  const project = {
    ...workspace,
    name: targets[0] ?? basename(workspace.origin).replace(/-[\d.]+.*$/, ''),
    language,
    sources: own.map(({ file }) => file),
    installed: description.installed,
  };
  const headers = publicHeaders(project, chosenFiles(settings, 'headers', workspace.files));
  if (own.length === 0 && headers.length === 0) throw new BuildFailure('it builds no library from C or C++ sources');
  const standard = standardOf(language, first, workspace);
  const declarationsFirst =
    language === 'c' &&
    (first.warnings.includes('-Wdeclaration-after-statement') ||
      (standard === undefined
        ? own.length > 0 && (await keepsToC89(own, workspace))
        : /89|90|9899:199[04]/.test(standard)));
  const defines = valuesOf('-D', first.flags).filter((define) => !define.startsWith('main='));
  const linked = chosen
    .flatMap(({ libraries }) => libraries)
    .filter((name) => !targets.includes(name) && !['c', 'stdc++'].includes(name));
  // Builds are cached by content alone, so the suite's name must not come from the folder's.
  const program = chosen.find((target) => target.isProgram && target.name !== '')?.name;
  const name =
    settings.build.name ?? targets[0] ?? program ?? parse(headers[0]?.spelling.split('/')[0] ?? first.file).name;
  return {
    name: name.replace(/[^\w.+-]/g, '_'),
    language,
    root: workspace.root,
    files: workspace.files,
    units,
    omitted: omittedUnits(description, chosen, units, settings),
    mains,
    headers,
    includes: [
      ...new Set([
        ...headers.map(({ folder }) => folder),
        ...valuesOf('-I', first.flags),
        ...valuesOf('-isystem', first.flags),
      ]),
    ],
    defines,
    features: featuresAmong(defines, headers, settings.build.defines),
    libraries: [...new Set([...linked, ...settings.build.libraries, 'm'])],
    standard,
    declarationsFirst,
    warnings: first.warnings,
    targets,
  };
}
