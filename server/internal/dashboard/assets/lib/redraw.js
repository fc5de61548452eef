// Draws a part of a page again without disturbing the user.
import {fill, h} from './dom.js';

const focusable = 'a[href], button, input, select, textarea, summary, [tabindex]';

// What makes an element the same one in two drawings. Numbers are left out of a text, because they change.
const nameOf = element => element.id || [
  element.tagName,
  element.dataset.key ?? element.getAttribute('href') ?? element.ariaLabel ??
    (element.querySelector('summary, h2') ?? element).textContent.replace(/[\d,]+/g, ''),
].join(' ');

// Maps a unique key to each element that the selector matches.
function byKey(container, selector) {
  const seen = new Map();
  return new Map([...container.querySelectorAll(selector)].map(element => {
    const name = nameOf(element);
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return [`${name} ${seen.get(name)}`, element];
  }));
}

// Lists [old, new] for each element that is in both drawings.
function pairs(old, next, selector) {
  const twins = byKey(next, selector);
  return [...byKey(old, selector)].filter(([key]) => twins.has(key)).map(([key, element]) => [element, twins.get(key)]);
}

function openAsBefore(old, next) {
  for (const [before, after] of pairs(old, next, 'details')) {
    after.open = before.open;
    if (after.open) after.dispatchEvent(new Event('toggle')); // The browser's own event would come too late.
  }
  for (const [before, after] of pairs(old, next, '[data-shown]')) {
    while (!after.hidden && Number(after.dataset.shown) < Number(before.dataset.shown)) after.click();
  }
}

// The element that takes over the focus. If the focused one is gone, it is the card that held it.
function nextFocus(old, next) {
  const focused = document.activeElement;
  if (!old.contains(focused) || focused === old) return undefined;
  const twinOf = (element, selector) => pairs(old, next, selector).find(([before]) => before === element)?.[1];
  const twin = twinOf(focused, focusable);
  if (twin) return twin;
  const holder = twinOf(focused.closest('section'), 'section') ?? old;
  holder.tabIndex = -1;
  return holder;
}

// Like fill, but it keeps the keyboard focus, open sections, "Show more" and how far each table is scrolled.
// An element is recognized by its id, or else by data-key, href, aria-label or text.
export function redraw(container, ...content) {
  const next = h('div', {}, content);
  openAsBefore(container, next);
  const [before, after] = [[...container.childNodes], [...next.childNodes]];
  if (before.length === after.length && before.every((node, i) => node.isEqualNode(after[i]))) return;

  const focus = nextFocus(container, next);
  const scrolled = pairs(container, next, '.scroll').map(([old, twin]) => [twin, old.scrollLeft, old.scrollTop]);
  fill(container, after);
  for (const [element, left, top] of scrolled) element.scrollTo(left, top);
  focus?.focus({preventScroll: true});
}

// Whether drawing a container again would lose selected text, or a click that has begun.
export function isHeld(container) {
  const selection = getSelection();
  return (!selection.isCollapsed && container.contains(selection.anchorNode)) || container.matches(':active');
}
