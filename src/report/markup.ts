// The template for all of the report's HTML. A string put into it is always text.

/** HTML that is safe as it stands. Construct one only from Holdfast's constants, or from output that is already escaped. */
export class Markup {
  constructor(readonly source: string) {}
}

/** `false` and `undefined` leave nothing, so that a part can depend on a condition. */
export type Content = Markup | string | number | false | undefined | readonly Content[];

const ENTITIES: Readonly<Record<string, string>> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#39;',
};

/** Spells out the characters that a browser would drop, or that would reorder the text around them. */
export function visible(text: string): string {
  return text.replace(
    /[^\P{Cc}\t\n\r\f]|\p{Bidi_Control}/gu,
    (character) => `<U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}>`,
  );
}

function sourceOf(content: Content): string {
  if (content === false || content === undefined) return '';
  if (content instanceof Markup) return content.source;
  if (typeof content === 'object') return content.map(sourceOf).join('');
  return visible(String(content)).replace(/[&<>"']/g, (character) => ENTITIES[character] ?? '');
}

/** Escapes for an element's text and for a quoted attribute. Links and ids hold numbers, and never the library's text. */
export function html(parts: TemplateStringsArray, ...contents: readonly Content[]): Markup {
  return new Markup(parts.map((part, index) => part + sourceOf(contents[index])).join(''));
}
