import type { Fraction } from '../runner/coverage.js';
import { html, type Markup } from './markup.js';

export const count = (value: number): string => value.toLocaleString('en-US');

export const outOf = ({ covered, total }: Fraction): string => `${count(covered)} of ${count(total)}`;

export const percent = ({ covered, total }: Fraction): string =>
  total === 0 ? '–' : `${((100 * covered) / total).toFixed(1)}%`;

/** An SVG, because the page's policy allows no style attribute to set a width. */
export function bar({ covered, total }: Fraction): Markup {
  const width = total === 0 ? 0 : (100 * covered) / total;
  return html`<svg class="bar" aria-hidden="true"><rect width="${width.toFixed(1)}%" height="100%"/></svg>`;
}

export function share(fraction: Fraction, unit: string): Markup {
  return html`<span class="share" title="${outOf(fraction)} ${unit}">${bar(fraction)}${percent(fraction)}<span class="unit"> of ${unit}</span></span>`;
}
