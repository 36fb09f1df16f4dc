import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { findChromium } from '../../scripts/chromium.js';
import { folderWith } from './projects.js';

export function launchBrowser() {
  const executablePath = findChromium();
  if (!executablePath)
    throw new Error(
      'No Chromium starts here. Run `node scripts/install-chromium.js`, or name one in HOLDFAST_CHROMIUM.',
    );
  return chromium.launch({ executablePath });
}

/**
 * Opens HTML from a file, offline. `troubles` gathers every other request, error, dialog and breach of the page's policy.
 * `load` shows another file in the same tab, and empties `troubles`.
 */
export async function openPage(browser, html, { width, colorScheme, ...options } = {}) {
  const page = await browser.newPage({ offline: true, ...options });
  let url;
  const troubles = [];
  page.on('request', (request) => request.url() === url || troubles.push(`request: ${request.url()}`));
  page.on('console', (message) => troubles.push(`console: ${message.text()}`));
  page.on('pageerror', (error) => troubles.push(`error: ${error.message}`));
  page.on('dialog', (dialog) => {
    troubles.push(`dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  const load = async (text, view = {}) => {
    url = pathToFileURL(join(folderWith({ 'report.html': text }), 'report.html')).href;
    await page.setViewportSize({ width: view.width ?? 1280, height: 900 });
    await page.emulateMedia({ colorScheme: view.colorScheme ?? 'light' });
    troubles.length = 0;
    await page.goto(url);
    return { page, troubles, load };
  };
  return load(html, { width, colorScheme });
}

export function unfoldAll(page) {
  return page.evaluate(() => {
    for (const fold of document.querySelectorAll('details')) fold.open = true;
  });
}

/** The WCAG contrast of each piece of text against its background, the lowest first. */
export function contrasts(page) {
  return page.evaluate(() => {
    const luminance = (colour) => {
      const [red, green, blue] = colour
        .match(/[\d.]+/g)
        .map((part) => part / 255)
        .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
      return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
    };
    const behind = (element) => {
      const colour = getComputedStyle(element).backgroundColor;
      return colour === 'rgba(0, 0, 0, 0)' ? behind(element.parentElement) : colour;
    };
    const measure = (element, text, pseudo) => {
      const style = getComputedStyle(element, pseudo);
      const ink = luminance(element instanceof SVGElement ? style.fill : style.color);
      const paper = luminance(behind(element));
      return { text, ratio: (Math.max(ink, paper) + 0.05) / (Math.min(ink, paper) + 0.05) };
    };
    const hasText = (element) => [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
    return [
      ...[...document.querySelectorAll('body :not(script)')]
        .filter(hasText)
        .map((each) => measure(each, each.textContent)),
      ...[...document.querySelectorAll('[data-line]')].map((each) => measure(each, each.dataset.line, '::before')),
      ...[...document.querySelectorAll('input')].map((each) => measure(each, each.placeholder, '::placeholder')),
    ].sort((a, b) => a.ratio - b.ratio);
  });
}
