// The shapes that the sections share. script.ts relies on their classes.
import { count } from './figures.js';
import { type Content, html, type Markup } from './markup.js';

export interface Section {
  readonly id: string;
  readonly title: string;
  /** These two are for the navigation bar. */
  readonly shortTitle?: string;
  readonly size?: number;
  /** The prompt of a box that keeps each `.item` whose `.key` parts hold the typed words. */
  readonly filter?: string | false;
  readonly body: Content;
}

/** A list up to this long starts unfolded. */
export const SHORT_LIST = 40;

export const nothing = (text: string): Markup => html`<p class="nothing">${text}</p>`;

interface FoldedGroup {
  readonly title: Content;
  readonly isOpen: boolean;
  /** Follows the title and the count. */
  readonly note?: string;
  readonly columns?: Markup;
}

/** A list that folds under its title. An empty one is left out. */
export function group({ title, isOpen, note, columns }: FoldedGroup, items: readonly Content[]): Content {
  return (
    items.length > 0 &&
    html`<details class="group panel"${isOpen && ' open'}>
<summary><h3>${title}</h3><span class="size">${count(items.length)}</span>${note && html` <span class="muted">${note}</span>`}</summary>${columns}${items}</details>`
  );
}

export function navigation(sections: readonly Section[]): Markup {
  const link = ({ id, title, shortTitle = title, size }: Section): Markup =>
    html`<a href="#${id}">${shortTitle}${size !== undefined && html` <span class="size">${count(size)}</span>`}</a>`;
  return html`<nav aria-label="Sections"><div class="column">${sections.map(link)}</div></nav>`;
}

export function section({ id, title, filter, body }: Section): Markup {
  const box =
    filter &&
    html`<span class="muted" role="status"></span><input type="search" placeholder="${filter}" aria-label="${filter}" hidden>`;
  return html`<section id="${id}"><div class="title"><h2>${title}</h2>${box}</div>${body}</section>\n`;
}
