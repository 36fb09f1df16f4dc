// The declarations that a method needs, two layers deep.
import { isHeader } from '../../program/language.js';
import { type IndexedDeclaration, type Method, placeOf } from '../../source/index/facts.js';
import type { SourceIndex } from '../../source/index/source-index.js';

/** A class with more lines than this is shown by what makes it, and by the members that the method uses. */
const LONGEST_WHOLE = 30;
const MOST_OF_EACH_LAYER = 12;

function shownClass({ text, brief = text }: IndexedDeclaration, used: readonly IndexedDeclaration[]): string {
  const [open = text] = text.split(/^ private:$/m);
  if (text.split('\n').length <= LONGEST_WHOLE)
    return open === text || used.some((each) => !open.includes(each.text)) || text.includes(' public:', open.length)
      ? text
      : `${open}};`;
  const more = used.filter((member) => !brief.includes(member.text)).map((member) => `  ${member.text}`);
  return brief.replace(/\};$/, () =>
    [...(more.length > 0 ? ['  // the method uses these:', ...new Set(more)] : []), '  // ...', '};'].join('\n'),
  );
}

/**
 * The first layer is what the method mentions, and what makes its own object. The second is what those mention in turn,
 * and of a class there only what makes one. `spellingOf` gives a header's name for #include.
 */
export function dependenciesOf(
  index: SourceIndex,
  method: Method,
  spellingOf: (path: string) => string | undefined,
): string[] {
  const seen = new Set([method.owner?.key, ...method.keys]);
  const layerOf = (keys: readonly string[]): { declaration: IndexedDeclaration; members: IndexedDeclaration[] }[] => {
    const layer = new Map<string, { declaration: IndexedDeclaration; members: IndexedDeclaration[] }>();
    for (const key of keys) {
      const own = index.declaration(key);
      const holder = own?.kind === 'class' ? key : (own?.owner ?? key);
      const declaration = index.declaration(holder);
      if (!own || !declaration || seen.has(holder)) continue;
      layer.set(holder, {
        declaration,
        members: [...(layer.get(holder)?.members ?? []), ...(holder === key ? [] : [own])],
      });
    }
    for (const key of layer.keys()) seen.add(key);
    return [...layer.values()].slice(0, MOST_OF_EACH_LAYER);
  };
  const first = layerOf([...method.uses, ...(index.declaration(method.owner?.key)?.uses ?? [])]);
  const second = layerOf(
    first.flatMap(({ declaration, members }) => [declaration, ...members].flatMap(({ uses }) => uses)),
  );
  const card = (declaration: IndexedDeclaration, text: string): string => {
    const spelling = isHeader(declaration.file) ? spellingOf(declaration.file) : undefined;
    return `// ${declaration.name}, ${spelling ? `in "${spelling}"` : `at ${placeOf(declaration)}, which a test cannot include`}\n${text}\n`;
  };
  return [
    ...first.map(({ declaration, members }) =>
      card(declaration, declaration.kind === 'class' ? shownClass(declaration, members) : declaration.text),
    ),
    ...second.map(({ declaration }) => card(declaration, declaration.brief ?? declaration.text)),
  ];
}
