// Numbers and shares as the report shows them.
import { type Fraction, percentOf } from '../program/share.js';
import { html, type Markup } from './markup.js';

export const count = (value: number): string => value.toLocaleString('en-US');

export const outOf = ({ covered, total }: Fraction): string => `${count(covered)} of ${count(total)}`;

export const percent = (fraction: Fraction): string => percentOf(fraction) ?? '–';

/** An SVG, because the page's policy allows no style attribute to set a width. */
export function bar({ covered, total }: Fraction): Markup {
  const width = total === 0 ? 0 : (100 * covered) / total;
  return html`<svg class="bar" aria-hidden="true"><rect width="${width.toFixed(1)}%" height="100%"/></svg>`;
}

export function share(fraction: Fraction, unit: string): Markup {
  return html`<span class="share" title="${outOf(fraction)} ${unit}">${bar(fraction)}${percent(fraction)}<span class="unit"> of ${unit}</span></span>`;
}
