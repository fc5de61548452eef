// The parts around every page: the notice, the signed-in caller, and the theme button.
import {fill, h} from '../lib/dom.js';
import {loadSession, session} from '../lib/session.js';
import {accessBadge} from './access.js';
import {errorBox} from './error.js';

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

export async function startShell() {
  startTheme();
  byId('skip').addEventListener('click', () => byId('main').focus());
  try {
    await loadSession();
  } catch (error) {
    byId('main').before(errorBox(error));
  }
  fill(byId('notice'), session.notice);
  byId('notice').hidden = !session.notice;
  fill(byId('session'),
    h('span', {class: 'version'}, session.version),
    accessBadge(),
    session.signedIn && [
      h('span', {class: 'caller', title: session.caller}, session.caller),
      h('form', {method: 'post', action: '/logout'}, h('button', {class: 'quiet'}, 'Sign out')),
    ]);
}
