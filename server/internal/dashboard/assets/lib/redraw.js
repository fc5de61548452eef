// Draws a part of a page again without disturbing the user.
import {fill, h} from './dom.js';

const focusable = 'a[href], button, input, select, textarea, summary, [tabindex]';

// What makes an element the same one in two drawings. Numbers are left out of a text, because they change.
const nameOf = element => element.id || [
  element.tagName,
  element.dataset.key ?? element.getAttribute('href') ?? element.ariaLabel ??
    (element.querySelector('summary, h2') ?? element).textContent.replace(/[\d,]+/g, ''),
].join(' ');

// Lists [key, element] for each element that the selector matches. The keys are unique.
function keyed(container, selector) {
  const seen = new Map();
  return [...container.querySelectorAll(selector)].map(element => {
    const name = nameOf(element);
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return [`${name} ${seen.get(name)}`, element];
  });
}

// Notes what the user has opened, scrolled and focused in a container.
export function placeIn(container) {
  const note = (selector, read) => new Map(keyed(container, selector).map(([key, element]) => [key, read(element)]));
  const focused = container.contains(document.activeElement) ? document.activeElement : undefined;
  const keyOf = (wanted, selector) => wanted && keyed(container, selector).find(([, e]) => e === wanted)?.[0];
  return {
    open: note('details', details => details.open),
    shown: note('[data-shown]', button => Number(button.dataset.shown)),
    scrolled: note('.scroll', area => [area.scrollLeft, area.scrollTop]),
    focus: focused && {element: keyOf(focused, focusable), section: keyOf(focused.closest('section'), 'section')},
  };
}

function reopen(container, {open, shown}) {
  for (const [key, details] of keyed(container, 'details')) {
    details.open = open.get(key) ?? details.open;
    if (details.open) details.dispatchEvent(new Event('toggle')); // The browser's own event would come too late.
  }
  for (const [key, button] of keyed(container, '[data-shown]')) {
    while (!button.hidden && Number(button.dataset.shown) < shown.get(key)) button.click();
  }
}

// If the element that had the focus is gone, the card that held it gets the focus.
function refocus(container, {element, section}) {
  let target = new Map(keyed(container, focusable)).get(element);
  if (!target) {
    target = new Map(keyed(container, 'section')).get(section) ?? container;
    target.tabIndex = -1;
  }
  target.focus({preventScroll: true});
}

// Takes a result of placeIn, for an earlier drawing of the same thing.
export function returnTo(container, place) {
  reopen(container, place);
  for (const [key, area] of keyed(container, '.scroll')) area.scrollTo(...place.scrolled.get(key) ?? [0, 0]);
  if (place.focus) refocus(container, place.focus);
}

// Like fill, but it keeps the keyboard focus, open sections, "Show more" and how far each table is scrolled.
// An element is recognized by its id, or else by data-key, href, aria-label or text.
export function redraw(container, ...content) {
  const place = placeIn(container);
  const next = h('div', {}, content);
  reopen(next, place);
  const [before, after] = [[...container.childNodes], [...next.childNodes]];
  if (before.length === after.length && before.every((node, i) => node.isEqualNode(after[i]))) return;
  const top = scrollY;
  fill(container, after);
  returnTo(container, place);
  if (scrollY !== top) scrollTo(scrollX, top); // Removing the focused element lays out a page that is too short.
}

// Whether drawing a container again would lose selected text, or a click that has begun.
export function isHeld(container) {
  const selection = getSelection();
  return (!selection.isCollapsed && container.contains(selection.anchorNode)) || container.matches(':active');
}
