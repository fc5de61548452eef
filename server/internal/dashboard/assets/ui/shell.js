// What surrounds every page: the notice, who is signed in, and the theme.
import {get} from '../lib/api.js';
import {fill, h} from '../lib/dom.js';
import {failure} from './failure.js';

export const session = {caller: '', signedIn: false, notice: '', version: ''};

const byId = id => document.getElementById(id);

function startTheme() {
  const root = document.documentElement;
  const apply = theme => {
    root.dataset.theme = theme;
    byId('theme').textContent = theme === 'dark' ? 'Light' : 'Dark';
    byId('theme').ariaLabel = `Use the ${theme === 'dark' ? 'light' : 'dark'} theme`;
  };
  const system = matchMedia('(prefers-color-scheme: dark)');
  const follow = () => apply(storage()?.getItem('theme') ?? (system.matches ? 'dark' : 'light'));
  system.addEventListener('change', follow);
  follow();
  byId('theme').addEventListener('click', () => {
    apply(root.dataset.theme === 'dark' ? 'light' : 'dark');
    storage()?.setItem('theme', root.dataset.theme);
  });
}

function storage() {
  try {
    return localStorage;
  } catch {
    return undefined; // The browser forbids it, so the choice lasts until the page is reloaded.
  }
}

export async function startShell() {
  startTheme();
  byId('skip').addEventListener('click', () => byId('main').focus());
  try {
    Object.assign(session, await get('/session', {}));
  } catch (error) {
    byId('main').before(failure(error));
  }
  fill(byId('notice'), session.notice).hidden = !session.notice;
  fill(byId('session'),
    h('span', {class: 'version'}, session.version),
    session.signedIn && [
      h('span', {class: 'caller', title: session.caller}, session.caller),
      h('form', {method: 'post', action: '/logout'}, h('button', {class: 'quiet'}, 'Sign out')),
    ]);
}
