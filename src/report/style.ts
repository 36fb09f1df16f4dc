/** Source is laid out in blocks of this many lines, and the browser skips the blocks that are out of view. */
export const BLOCK_LINES = 200;

/** Each colour of text has a contrast of at least 4.5 on each background that it meets. */
const THEME = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --panel: #fff; --inset: #f5f6f8; --rule: #dce0e6; --text: #1b212b; --muted: #566070;
  --accent: #1659c0; --accent-wash: #e7effc; --bad: #b3222b; --bad-wash: #fdeceb; --good: #17693c; --good-wash: #e4f4ea;
  --keyword: #8a2fa8; --type: #0b6470; --string: #17693c; --number: #94480a;
  --mono: ui-monospace, 'SF Mono', 'Cascadia Mono', Menlo, Consolas, 'DejaVu Sans Mono', monospace;
  --nav: 2.75rem;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #101319; --panel: #191d25; --inset: #13161d; --rule: #303744; --text: #e3e7ee; --muted: #a0aaba;
    --accent: #84b4ff; --accent-wash: #1c2b45; --bad: #ff9892; --bad-wash: #3d1e22; --good: #74d29a; --good-wash: #173226;
    --keyword: #d7a4f5; --type: #6fcfd9; --string: #93d6a0; --number: #f0b578;
  }
}`;

const PAGE = `
* { box-sizing: border-box; }
[hidden] { display: none !important; }
html { scroll-padding-top: calc(var(--nav) + 0.75rem); }
body { margin: 0; background: var(--page); color: var(--text); font: 0.9375rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1, h2, h3, p, pre, dl, dd, ul, figure { margin: 0; padding: 0; }
h1 { font-size: 2rem; line-height: 1.25; letter-spacing: -0.02em; }
h2 { font-size: 1.3rem; margin-right: auto; }
h3 { font-size: inherit; }
a { color: var(--accent); text-decoration: none; }
a:hover { text-decoration: underline; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: -2px; }
code, samp, pre { font-family: var(--mono); font-size: 0.8125rem; tab-size: 4; }
mark { background: var(--bad-wash); color: var(--text); box-shadow: inset 3px 0 var(--bad); }
p mark { padding: 0.1rem 0.4rem 0.1rem 0.55rem; white-space: nowrap; }
.column { max-width: 74rem; margin: 0 auto; padding: 0 1.25rem; }
.muted { color: var(--muted); }
.panel { background: var(--panel); border: 1px solid var(--rule); border-radius: 0.5rem; overflow: clip; }
.nothing { padding: 1rem; border: 1px dashed var(--rule); border-radius: 0.5rem; color: var(--muted); }
.notice { margin-top: 0.75rem; padding: 0.5rem 0.875rem; border-left: 3px solid var(--number); background: var(--panel); }
.links { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0.125rem 0.875rem; }
.size { color: var(--muted); font-size: 0.8125rem; white-space: nowrap; }
.tag { display: inline-block; padding: 0 0.5rem; border-radius: 1rem; font-size: 0.75rem; white-space: nowrap; color: var(--muted); box-shadow: inset 0 0 0 1px var(--rule); }
.tag:is(.declared, .documented, .relation) { color: var(--good); background: var(--good-wash); box-shadow: none; }
.tag.experiment { color: var(--accent); background: var(--accent-wash); box-shadow: none; }
.tag.bad, .finding .kind { color: var(--bad); background: var(--bad-wash); box-shadow: none; font-weight: 600; }
.bar { width: 100%; height: 0.3125rem; border-radius: 1rem; background: var(--rule); fill: var(--accent); }

header.column { padding-block: 2rem 1.5rem; }
.tiles { display: grid; grid-template-columns: repeat(5, 1fr); gap: 0.75rem; margin-top: 1.25rem; }
.tile { display: flex; flex-direction: column; padding: 0.75rem 1rem; color: inherit; font-size: 0.8125rem; }
.tile:hover { border-color: var(--accent); text-decoration: none; }
.tile strong { font-size: 1.625rem; line-height: 1.3; }
.tile .bar { margin-top: 0.5rem; }
.alarmed .tile:first-child { background: var(--bad-wash); border-color: var(--bad); }
.alarmed .tile:first-child strong { color: var(--bad); }
nav { position: sticky; top: 0; z-index: 2; background: var(--page); border-bottom: 1px solid var(--rule); }
nav .column { display: flex; gap: 1.75rem; height: var(--nav); align-items: center; overflow-x: auto; white-space: nowrap; }
nav a { color: inherit; font-weight: 500; padding-block: 0.5rem; }
main.column { padding-bottom: 4rem; }
section { margin-top: 2.5rem; }
section:first-child { margin-top: 1.5rem; }
section > :is(.panel, .nothing, .legend), .set-apart > * { margin-top: 0.75rem; }
.title { display: flex; flex-wrap: wrap; align-items: center; gap: 0.25rem 0.75rem; margin-bottom: 0.25rem; }
input { width: 16rem; padding: 0.3rem 0.625rem; border: 1px solid var(--rule); border-radius: 0.375rem; background: var(--panel); color: inherit; font: inherit; }
::placeholder { color: var(--muted); }`;

const LISTS = `
summary, .columns { position: relative; display: flex; align-items: baseline; gap: 0.125rem 0.75rem; padding: 0.375rem 1rem 0.375rem 2.125rem; }
summary { cursor: pointer; list-style: none; }
summary::-webkit-details-marker { display: none; }
summary::before { content: ''; position: absolute; left: 0.875rem; margin-top: 0.5rem; width: 0.4rem; height: 0.4rem; border: solid var(--muted); border-width: 0 1.5px 1.5px 0; rotate: -45deg; }
[open] > summary::before { rotate: 45deg; }
summary:hover, .item:target > summary { background: var(--accent-wash); }
.panel > summary { padding-block: 0.625rem; }
.item { border-top: 1px solid var(--rule); }
.columns { color: var(--muted); font-size: 0.75rem; background: var(--inset); }
.name, .reason { flex: 1; min-width: 0; }
.name .muted { margin-left: 0.5rem; font-size: 0.8125rem; }
.figure, .share { flex: none; width: 5.5rem; text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
summary :is(.figure, .share) { font-size: 0.8125rem; }
.share { width: 9.5rem; }
.share .bar { float: left; width: 4.5rem; margin: 0.45rem 0 0 1.25rem; }
.inside { display: grid; grid-template-columns: minmax(0, 1fr); gap: 0.625rem; padding: 0.25rem 1rem 1rem 2.125rem; font-size: 0.875rem; }
.contracts li { display: grid; grid-template-columns: 1fr 6.5rem 1.2fr; gap: 0.125rem 1rem; padding: 0.375rem 0; border-top: 1px solid var(--rule); }
.legend { color: var(--muted); font-size: 0.875rem; }
.legend dl { display: grid; grid-template-columns: max-content 1fr; gap: 0.25rem 0.75rem; padding: 0.25rem 0 0 2.125rem; }

.finding { border-left: 3px solid var(--bad); }
.finding .reason { font-weight: 600; }
.kind { min-width: 4.5rem; text-align: center; }
.account { display: grid; grid-template-columns: minmax(0, 2fr) minmax(0, 3fr); gap: 1rem 2rem; padding: 1rem 1rem 1rem 2.125rem; border-top: 1px solid var(--rule); }
.account :is(dt, figcaption, figure > p) { color: var(--muted); font-size: 0.8125rem; }
.account :is(dd + dt, figure > p) { margin-top: 0.75rem; }
.account dd { white-space: pre-wrap; }
.account samp { display: block; max-height: 16rem; overflow-y: auto; margin-top: 0.25rem; padding: 0.375rem 0.625rem; border-radius: 0.375rem; background: var(--inset); }
.finding samp { background: var(--bad-wash); }
.account pre { margin-top: 0.25rem; max-height: 30rem; }
.set-apart .group { background: none; border-style: dashed; font-size: 0.875rem; }
.set-apart .group > summary { flex-wrap: wrap; }
.set-apart .item[open] { background: var(--panel); }

.figures { overflow-x: auto; }
.figures table { width: 100%; border-collapse: collapse; font-size: 0.875rem; font-variant-numeric: tabular-nums; }
.figures :is(th, td) { padding: 0.375rem 1rem; text-align: right; white-space: nowrap; }
.figures :is(th, td):first-child { text-align: left; white-space: normal; min-width: 9rem; }
.figures th { color: var(--muted); font-size: 0.75rem; font-weight: 400; background: var(--inset); }
.figures td { border-top: 1px solid var(--rule); }
.charts { padding: 0.75rem; }
.chart { display: block; width: 100%; height: auto; color: var(--muted); font-size: 12px; }
.series { color: var(--accent); }
.narrow, .medium { display: none; }`;

const CODE = `
.code, .command { padding: 0.625rem 0.875rem; border: 1px solid var(--rule); border-radius: 0.375rem; background: var(--inset); overflow: auto; }
.command { white-space: pre-wrap; user-select: all; }
.signature .code { white-space: pre-wrap; }
.file[open] > summary { position: sticky; top: var(--nav); z-index: 1; background: var(--panel); border-bottom: 1px solid var(--rule); }
.jumps { max-height: 5.5rem; overflow-y: auto; padding: 0.5rem 1rem 0.5rem 2.125rem; border-bottom: 1px solid var(--rule); font-size: 0.8125rem; }
.listing { background: var(--inset); line-height: 1.25rem; white-space: pre-wrap; }
.listing code { display: block; }
.listing .full { content-visibility: auto; contain-intrinsic-height: auto ${BLOCK_LINES * 1.25}rem; }
[data-line] { display: block; position: relative; padding: 0 0.5rem 0 8ch; scroll-margin-top: 9rem; }
[data-line]::before { content: attr(data-line); position: absolute; left: 0; width: 6.5ch; text-align: right; color: var(--muted); }
mark[data-line]::before { color: var(--bad); font-weight: 700; }
.c-comment { color: var(--muted); font-style: italic; }
.c-keyword, .c-meta { color: var(--keyword); }
.c-type { color: var(--type); }
.c-string { color: var(--string); }
.c-number, .c-literal { color: var(--number); }
.c-title { color: var(--accent); }`;

const WIDTHS = `
@media (max-width: 60rem) {
  .account { grid-template-columns: minmax(0, 1fr); }
  .tiles { grid-template-columns: repeat(6, 1fr); }
  .tile { grid-column: span 2; }
  .tile:nth-child(-n + 2) { grid-column: span 3; }
  .wide { display: none; }
  .medium { display: block; }
}
@media (min-width: 40.01rem) {
  /* The columns have headings here, but a screen reader still needs each figure's unit. */
  .unit { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
}
@media (max-width: 40rem) {
  .column { padding-inline: 0.75rem; }
  .tiles { gap: 0.5rem; }
  .tile { padding: 0.5rem 0.625rem; font-size: 0.75rem; }
  .tile strong { font-size: 1.25rem; }
  .tile :first-child { flex: 1; }
  nav .column { gap: 0.375rem; justify-content: space-between; font-size: 0.8125rem; }
  nav .size, .columns, .medium, .share .bar { display: none; }
  .columns + .item { margin-top: -1px; }
  .narrow { display: block; }
  input { width: 100%; margin-bottom: 0.25rem; }
  .title [role='status'] { font-size: 0.8125rem; }
  :is(.item, .finding) > summary { flex-wrap: wrap; }
  .name, .reason { flex-basis: 100%; }
  .reason { order: -1; }
  .name .muted { display: block; margin: 0; }
  summary :is(.figure, .share) { width: auto; color: var(--muted); font-size: 0.75rem; }
  .account, .inside { padding-inline: 0.75rem; }
  .contracts li { grid-template-columns: max-content 1fr; column-gap: 0.5rem; }
  .contracts li > :first-child { grid-column: span 2; }
}`;

export const STYLE = [THEME, PAGE, LISTS, CODE, WIDTHS].join('\n');
