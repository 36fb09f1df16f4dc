// The harness's sources for the user's properties. Each file of them is compiled apart, since two may have helpers of one
// name, and one may be C++ beside a library in C.
import { writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { propertiesFailure } from '../../build/compile-properties.js';
import { LENIENT } from '../../build/flags.js';
import { headerFlags, type Library } from '../../build/library.js';
import { languageFlags, propertyFlags } from '../../build/property-programs.js';
import { cppLink, FEEDBACK_FLAGS, runTool, type Variant } from '../../build/variants.js';
import type { Api } from '../../program/api.js';
import { FEATURE_MACROS } from '../../program/c-text.js';
import { isCppSource } from '../../program/language.js';
import { groupBy } from '../../program/lists.js';
import { operationsOf } from '../../program/operation.js';
import type { Machine } from '../../system/machine.js';
import { libraryDefines, libraryIncludes, PROGRAM_HEADERS, propertySymbol, statement } from './thunks.js';

interface PropertyUnit {
  /** The name of its source and of its object, with no extension. */
  readonly name: string;
  readonly text: string;
  readonly flags: readonly string[];
}

/** Each opens as a witness does, so that a name which clashes with a standard header shows at once. */
function propertyUnits(library: Library, api: Api): PropertyUnit[] {
  const properties = operationsOf(api).filter((operation) => operation.kind === 'property');
  return [...groupBy(properties, ({ source }) => source.file)].map(([file, own], index) => ({
    name: `properties_${index}`,
    flags: [
      ...[...languageFlags(library, file), ...propertyFlags(library), ...headerFlags(library)],
      ...['-Iproperties', `-DHOLDFAST_PROPERTY_FILE=${JSON.stringify(basename(file))}`],
    ],
    text: [
      ...[...libraryDefines(api), ...FEATURE_MACROS, ...PROGRAM_HEADERS.map((header) => `#include <${header}>`)],
      ...libraryIncludes(api, own[0].source),
      '#include "thunks.h"',
      ...['#ifdef __cplusplus', 'extern "C" {', '#endif'],
      'void holdfast_begin_property(void);',
      ...own.map(
        (operation) =>
          `void ${propertySymbol(operation.name)}(holdfast_value *holdfast_args) { holdfast_begin_property(); ${statement(operation)} }`,
      ),
      ...['#ifdef __cplusplus', '}', '#endif', ''],
    ].join('\n'),
  }));
}

/** Tells one harness's properties from another's. */
export const propertiesContent = (library: Library, api: Api): unknown[] => propertyUnits(library, api);

/** Compiles the properties in the harness's folder, and gives what they add to its link line. */
export async function buildProperties(
  machine: Machine,
  library: Library,
  api: Api,
  folder: string,
  variant: Variant,
): Promise<string[]> {
  const { clang } = machine.toolchain;
  const units = propertyUnits(library, api);
  if (units.length === 0) return [];
  // Properties are searched in the sanitized build alone. Any other only has to link.
  const instrumented = variant.name === 'sanitized' ? [...variant.flags, ...FEEDBACK_FLAGS] : [];
  for (const { name, text, flags } of units) {
    await writeFile(join(folder, name), text);
    const command = [clang, '-c', ...LENIENT, ...flags, ...instrumented, name, '-o', `${name}.o`];
    const { ok, output } = await runTool(machine, library, folder, command);
    if (!ok) throw propertiesFailure(library, 'do not compile beside the headers of a test', output);
  }
  const isBesideC = !api.cpp && api.properties?.some(({ file }) => isCppSource(file));
  return [
    ...units.map(({ name }) => `${name}.o`),
    ...(isBesideC ? [...cppLink(machine, { compiler: clang }), '-static-libstdc++'] : []),
    // A library that is only a header may define its functions in every file that includes it.
    ...(library.units.length === 0 ? ['-Wl,-z,muldefs'] : []),
  ];
}

/** Throws a UsageError if a harness did not link because of the properties. */
export function blameProperties(library: Library, output: string): void {
  const errors = output.split(/^(?=.*\berror: )/m).filter((each) => /\bproperties_\d+\.o\b/.test(each));
  if (errors.length > 0) throw propertiesFailure(library, 'do not link', errors.join(''));
}
