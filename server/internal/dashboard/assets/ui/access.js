// Says what the caller may do.
import {fill, h} from '../lib/dom.js';
import {session} from '../lib/session.js';
import {badge, heading, link, muted} from './parts.js';

const actions = {decide: 'run decisions and plans', history: 'read the history and the current state'};

const subject = () => (session.signedIn ? 'This token' : 'This caller');

// A badge for the header, or false if the caller may do everything.
export function accessBadge() {
  if (session.mayRead) return !session.mayDecide && badge('read only');
  return badge(session.mayDecide ? 'decide only' : 'no permissions');
}

// Stands in place of a control that the caller may not use, as in permissionNote('decide', 'Forgetting a subject').
export const permissionNote = (permission, action) =>
  muted(`${action} needs the `, h('code', {}, permission), ' permission.');

function whatItMayDo() {
  if (session.mayRead) return [`It may ${actions.history}. `, link('/', {}, 'Go to the fleet page'), '.'];
  if (session.mayDecide) return [`It may ${actions.decide}. `, link('/plan', {}, 'Go to the plan page'), '.'];
  return 'It has no permissions.';
}

const permissionCard = permission =>
  h('section', {id: 'access', class: 'card welcome'},
    h('h2', {}, `${subject()} may not ${actions[permission]}`),
    h('p', {}, whatItMayDo()),
    h('p', {},
      'This page needs the ', h('code', {}, permission), ' permission. To grant it to ', h('b', {}, session.caller),
      `, ${session.howToGrant[permission]}. Then reload the page.`));

// Returns the page, or one that says why the caller may not use it. That one makes no call.
export function permitted(page) {
  if (!page.needs || session.may(page.needs)) return page;
  return {...page, show: ({root}) => fill(root, heading(page.title), permissionCard(page.needs))};
}
