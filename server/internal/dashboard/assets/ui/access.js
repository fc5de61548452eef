// Says what the caller may do.
import {fill, h} from '../lib/dom.js';
import {currentRoute, href} from '../lib/route.js';
import {session} from '../lib/session.js';
import {heading, link, muted} from './parts.js';

const actions = {decide: 'run decisions and plans', history: 'read the history and the current state'};

const subject = () => (session.signedIn ? 'This token' : 'This caller');

// One line for the top of every page, or '' if the caller may do everything.
export function accessSummary() {
  if (session.mayRead && session.mayDecide) return '';
  if (!session.mayRead && !session.mayDecide) return `${subject()} has no permissions.`;
  const [allowed, denied] = session.mayRead ? [actions.history, actions.decide] : [actions.decide, actions.history];
  return `${subject()} may ${allowed}. It may not ${denied}.`;
}

// Stands in place of a control that the caller may not use, as in permissionNote('decide', 'Forgetting a subject').
export const permissionNote = (permission, action) =>
  muted(`${action} needs the `, h('code', {}, permission), ' permission.');

const permissionCard = permission =>
  h('section', {id: 'access', class: 'card welcome'},
    h('h2', {}, `${subject()} may not ${actions[permission]}`),
    h('p', {},
      'This page needs the ', h('code', {}, permission), ' permission. To grant it to ', h('b', {}, session.caller),
      `, ${session.howToGrant[permission]}. Then reload the page.`),
    session.mayRead && h('p', {}, link('/', {}, 'Go to the fleet page')),
    session.mayDecide && h('p', {}, link('/plan', {}, 'Go to the plan page')));

export const mayOpen = page => !page.needs || session.may(page.needs);

// A caller that may only decide has no use for the front page.
export function leadToUsablePage() {
  const isLed = currentRoute().path === '/' && !session.mayRead && session.mayDecide;
  if (isLed) history.replaceState(history.state, '', href('/plan'));
}

// Returns the page, or one that says why the caller may not use it. That one makes no call.
export function permitted(page) {
  if (mayOpen(page)) return page;
  return {...page, show: ({root}) => fill(root, heading(page.title), permissionCard(page.needs))};
}
