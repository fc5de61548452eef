// Tells when the rows of a table must not move.

// Returns a function that gives the reason, or false if they may move. It calls onChange when that may have changed.
export function holdReason(table, onChange, signal) {
  let isPointedAt = false;
  for (const type of ['pointerenter', 'pointerleave']) {
    table.addEventListener(type, () => {
      isPointedAt = type === 'pointerenter';
      onChange();
    });
  }
  // During the event, the focus is nowhere.
  table.addEventListener('focusout', () => setTimeout(onChange));
  addEventListener('scrollend', onChange, {signal});

  return () => (isScrolledInto(table) && 'you are scrolled down') ||
    (isPointedAt && 'you point at the list') ||
    (table.querySelector(':focus-visible') !== null && 'the focus is in the list');
}

export const isScrolledInto = table => table.getBoundingClientRect().top < 0;
