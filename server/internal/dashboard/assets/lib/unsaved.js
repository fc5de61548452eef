// Knows whether the user has typed something that would be lost if the page unloaded. If so, the browser asks first.
const checks = [];

// Takes a function that says whether one part of the dashboard has such work.
export const protectWork = check => checks.push(check);

export const hasUnsavedWork = () => checks.some(check => check());

addEventListener('beforeunload', event => {
  if (hasUnsavedWork()) event.preventDefault();
});
