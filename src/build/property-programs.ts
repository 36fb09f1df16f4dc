// How a program that includes a file of the user's properties is named and compiled.
import { basename, dirname, join } from 'node:path';
import { extensionOf, isCppSource } from '../program/language.js';
import type { Library } from './library.js';

/** For a file of C++ properties beside a C library, whose own standard is one of C. */
export const CPP_BESIDE_C = 'gnu++17';

/** Changes with any edit to the properties. */
export const propertiesId = ({ properties }: Library): string | undefined => properties && basename(properties.folder);

/** Lets a program include a file of properties by its path from the root, and lets that include what lies beside it. */
export function propertyFlags({ root, properties }: Library): string[] {
  if (!properties) return [];
  const folders = [properties.folder, ...properties.files.map((file) => join(root, dirname(file))), root];
  return [...new Set(folders)].flatMap((folder) => ['-iquote', folder]);
}

/** The file of properties that a generated program includes. */
export const propertyFileIn = ({ properties }: Pick<Library, 'properties'>, source: string): string | undefined =>
  properties?.files.find((file) => source.includes(`#include "${file}"`));

/** Of a program that includes this file of properties. It is C++ if either that or the library is. */
export const extensionWith = (library: Pick<Library, 'language'>, file: string | undefined): string =>
  file !== undefined && isCppSource(file) ? '.cpp' : extensionOf(library);

/** Of a witness with this text. */
export const witnessExtension = (library: Pick<Library, 'language' | 'properties'>, source: string): string =>
  extensionWith(library, propertyFileIn(library, source));

/** The language and standard in which a file of properties is compiled. */
export function languageFlags(library: Library, file: string): string[] {
  const isCpp = extensionWith(library, file) === '.cpp';
  const standard = isCpp && library.language === 'c' ? CPP_BESIDE_C : library.standard;
  return ['-x', isCpp ? 'c++' : 'c', ...(standard ? [`-std=${standard}`] : [])];
}
