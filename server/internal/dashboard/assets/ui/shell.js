// The parts around every page: the notice, the caller and what it may do, and the theme button.
import {fill, h} from '../lib/dom.js';
import {followSession, session} from '../lib/session.js';
import {accessSummary} from './access.js';

const byId = id => document.getElementById(id);

function storage() {
  try {
    return localStorage;
  } catch {
    return undefined; // The browser forbids storage, so the chosen theme lasts only until a reload.
  }
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  byId('theme').textContent = theme === 'dark' ? 'Light' : 'Dark';
  byId('theme').ariaLabel = `Use the ${theme === 'dark' ? 'light' : 'dark'} theme`;
}

function startTheme() {
  const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
  const usePreferredTheme = () => setTheme(storage()?.getItem('theme') ?? (systemIsDark.matches ? 'dark' : 'light'));
  usePreferredTheme();
  systemIsDark.addEventListener('change', usePreferredTheme);
  byId('theme').addEventListener('click', () => {
    const theme = document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark';
    setTheme(theme);
    storage()?.setItem('theme', theme);
  });
}

function showBanner(id, text) {
  if (byId(id).textContent !== text) fill(byId(id), text); // A screen reader would read the same text again.
  byId(id).hidden = !text;
}

function showSession(isKnown) {
  showBanner('notice', session.notice);
  showBanner('permissions', isKnown ? accessSummary() : 'The server has not said what you may do. Trying again…');
  fill(byId('session'),
    h('span', {class: 'version'}, session.version),
    session.signedIn && [
      h('span', {class: 'caller', title: session.caller}, session.caller),
      h('form', {method: 'post', action: '/logout'}, h('button', {class: 'quiet'}, 'Sign out')),
    ]);
}

// It calls redraw if what the caller may do turns out to have changed later.
export async function startShell(redraw) {
  startTheme();
  byId('skip').addEventListener('click', () => byId('main').focus());
  let hasStarted = false;
  await followSession(({isKnown, hasChanged}) => {
    showSession(isKnown);
    if (hasStarted && hasChanged) redraw();
  });
  hasStarted = true;
}
