// Shows the page that the URL names.
import {fill, focusedIdIn, h} from './lib/dom.js';
import {anyText} from './lib/params.js';
import {placeIn, returnTo} from './lib/redraw.js';
import {currentRoute} from './lib/route.js';
import {currentVisit} from './lib/visits.js';
import {clusterPage, clusterParams} from './pages/cluster.js';
import {decisionPage} from './pages/decision.js';
import {fleetPage, fleetParams} from './pages/fleet.js';
import {listPage, listParams} from './pages/list.js';
import {overviewPage, overviewParams} from './pages/overview.js';
import {planPage} from './pages/plan.js';
import {subjectPage, subjectParams} from './pages/subject.js';
import {leadToUsablePage, mayOpen, permitted} from './ui/access.js';
import {showPage} from './ui/page.js';
import {empty, heading, link} from './ui/parts.js';
import {startShell} from './ui/shell.js';

// show takes {root, params, signal, memory}, and returns when the page has loaded.
//   The signal ends the page's calls and timers when the user leaves it.
//   memory is an object that the page gets again after Back or Forward.
// params has a check from lib/params.js for each parameter that the page takes.
// needs is the permission without which the page is not shown.
const pages = new Map([
  ['/', {title: 'Fleet', section: 'fleet', needs: 'history', show: fleetPage, params: fleetParams}],
  ['/cluster', {title: 'Cluster', section: 'fleet', needs: 'history', show: clusterPage, params: clusterParams}],
  ['/overview', {title: 'Overview', section: 'overview', needs: 'history', show: overviewPage, params: overviewParams}],
  ['/decisions', {title: 'Decisions', section: 'decisions', needs: 'history', show: listPage, params: listParams}],
  ['/decision', {
    title: 'Decision', section: 'decisions', needs: 'history', show: decisionPage,
    params: {id: anyText, subject: anyText, workload: anyText},
  }],
  ['/subject', {title: 'Timeline', section: 'decisions', needs: 'history', show: subjectPage, params: subjectParams}],
  ['/plan', {title: 'Plan', section: 'plan', needs: 'decide', show: planPage, params: {}}],
]);
const notFoundPage = {
  title: 'Not found',
  show: ({root}) => fill(root, heading('No such page'), empty(link('/', {}, 'Go to the fleet page'))),
};

// The overview was once at /, and links to it have a span.
const pageAt = (path, params) => pages.get(path === '/' && params.span ? '/overview' : path) ?? notFoundPage;

const main = document.getElementById('main');
let leave;

// There is no event when the dashboard first loads.
async function navigate(event) {
  const focusedId = focusedIdIn(main);
  leave?.();
  leadToUsablePage();
  const route = currentRoute();
  const page = permitted(pageAt(route.path, route.params));
  const visit = currentVisit();
  const controller = new AbortController();
  const {signal} = controller;
  const notes = h('div', {class: 'stack'});
  const root = h('div', {class: 'page'});
  let hasLoaded = false;
  leave = () => {
    if (hasLoaded) Object.assign(visit, {place: placeIn(root), top: scrollY});
    controller.abort();
  };

  document.title = `${page.title} · umpire`;
  for (const tab of document.querySelectorAll('[data-section]')) {
    tab.ariaCurrent = tab.dataset.section === page.section ? 'page' : null;
    tab.hidden = !mayOpen(pages.get(tab.hash.slice(1)));
  }
  fill(main, notes, root);
  scrollTo(0, 0);
  const shown = showPage(page, route, {notes, root, signal, memory: visit.memory});
  // Changing a filter draws the page again. The keyboard focus must stay in the same field.
  if (event) (document.getElementById(focusedId) ?? main).focus({preventScroll: true});
  await shown;
  if (signal.aborted) return;
  hasLoaded = true;
  if (visit.place && scrollY === 0) { // unless the user has scrolled meanwhile
    returnTo(root, visit.place);
    scrollTo(0, visit.top);
  }
}

await startShell(navigate);
addEventListener('hashchange', navigate);
navigate();
