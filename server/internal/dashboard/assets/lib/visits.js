// Remembers something for each entry in the browser's history, so that Back and Forward return to the same place.

const maxVisits = 50;
const visits = new Map();
let visitCount = 0;

// The browser would scroll before the page has loaded its content.
history.scrollRestoration = 'manual';

// Returns the same object each time that the user comes to the current entry.
export function currentVisit() {
  if (!history.state?.visit) {
    history.replaceState({...history.state, visit: `${performance.timeOrigin} ${visitCount++}`}, '');
  }
  const key = history.state.visit;
  const visit = visits.get(key) ?? {memory: {}};
  visits.delete(key);
  visits.set(key, visit);
  if (visits.size > maxVisits) visits.delete(visits.keys().next().value);
  return visit;
}
