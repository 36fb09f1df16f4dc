export type Language = 'c' | 'c++';

export const isCppSource = (file: string): boolean => /\.(cc|cpp|cxx|c\+\+)$/.test(file);
export const isSource = (file: string): boolean => file.endsWith('.c') || isCppSource(file);
export const isHeader = (file: string): boolean => /\.(h|hh|hpp|hxx|h\+\+)$/.test(file);

/** What the `main` of a program's file is called beside that of the tests. */
export const mainNameOf = (file: string): string => `main_of_${file.replace(/.*\/|\.\w+$/g, '').replace(/\W/g, '_')}`;

/** Of generated programs, with its dot. */
export const extensionOf = ({ language }: { readonly language: Language }): string =>
  language === 'c++' ? '.cpp' : '.c';

/** A conversion as each language's programmers write it. `text` must bind tightly. */
export function cast(language: Language, spelling: string, text: string): string {
  if (language !== 'c++') return `(${spelling})${text}`;
  return `${spelling.endsWith('*') && text !== 'nullptr' ? 'reinterpret_cast' : 'static_cast'}<${spelling}>(${text.replace(/^\(([^()]*)\)$/, '$1')})`;
}

export const nullOf = (language: Language): string => (language === 'c++' ? 'nullptr' : 'NULL');
