/** Runs in the page: it filters the lists, and unfolds what a link points to. The report can be read without it. */
export const SCRIPT = `
for (const box of document.querySelectorAll('input[type=search]')) {
  const section = box.closest('section');
  const items = [...section.querySelectorAll('.item')];
  const keys = items.map((item) => [...item.querySelectorAll('.key')].map((key) => key.textContent).join(' ').toLowerCase());
  const groups = [...section.querySelectorAll('.group')].map((group) => [group, group.open]);
  box.hidden = false;
  box.addEventListener('input', () => {
    const words = box.value.toLowerCase().match(/\\S+/g) ?? [];
    items.forEach((item, index) => (item.hidden = !words.every((word) => keys[index].includes(word))));
    for (const [group, wasOpen] of groups) {
      const size = group.querySelectorAll('.item:not([hidden])').length;
      group.querySelector('.size').textContent = size.toLocaleString('en-US');
      group.hidden = size === 0;
      group.open = wasOpen || words.length > 0;
    }
    const kept = items.filter((item) => !item.hidden).length;
    section.querySelector('[role=status]').textContent = words.length > 0 ? kept + ' of ' + items.length : '';
  });
}

function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  if (target.closest('[hidden]')) {
    const box = target.closest('section').querySelector('input');
    box.value = '';
    box.dispatchEvent(new Event('input'));
  }
  for (let fold = target.closest('details'); fold; fold = fold.parentElement.closest('details')) fold.open = true;
  target.scrollIntoView();
}

// Following the same link again changes no hash, so clicks are watched as well.
addEventListener('click', (event) => reveal(event.target.closest('a')?.hash ?? ''));
addEventListener('hashchange', () => reveal(location.hash));
reveal(location.hash);

// A file's heading stays in view, so it can be folded from far below its own place.
for (const file of document.querySelectorAll('.file'))
  file.addEventListener('toggle', () => file.open || file.scrollIntoView({ block: 'nearest' }));
`;
