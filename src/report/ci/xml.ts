/** An element's attributes begin with `@`, and its text is `#text`. */
export interface XmlElement {
  readonly [name: string]: string | number | undefined | XmlElement | readonly XmlElement[];
}

/** XML 1.0 cannot hold most control characters, even escaped. */
const legal = (_: string, value: unknown): string =>
  String(value).replace(/(?![\t\n])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, '\uFFFD');

export async function xmlOf(root: XmlElement): Promise<string> {
  const { XMLBuilder } = await import('fast-xml-parser');
  const builder = new XMLBuilder({
    ...{
      format: true,
      ignoreAttributes: false,
      attributeNamePrefix: '@',
      suppressEmptyNode: true,
      suppressBooleanAttributes: false,
    },
    ...{ tagValueProcessor: legal, attributeValueProcessor: legal },
  });
  return `<?xml version="1.0" encoding="UTF-8"?>\n<!-- Written by Holdfast -->\n${builder.build(root)}`;
}
