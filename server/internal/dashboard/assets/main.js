// Shows the page that the URL names.
import {fill, focusedIdIn, h} from './lib/dom.js';
import {currentRoute} from './lib/route.js';
import {clusterPage} from './pages/cluster.js';
import {decisionPage} from './pages/decision.js';
import {fleetPage} from './pages/fleet.js';
import {listPage} from './pages/list.js';
import {overviewPage} from './pages/overview.js';
import {planPage} from './pages/plan.js';
import {subjectPage} from './pages/subject.js';
import {leadToUsablePage, mayOpen, permitted} from './ui/access.js';
import {errorBox} from './ui/error.js';
import {empty, heading, link} from './ui/parts.js';
import {startShell} from './ui/shell.js';

// show takes {root, params, signal}. The signal ends the page's calls and timers when the user leaves it.
// needs is the permission without which the page is not shown.
const pages = new Map([
  ['/', {title: 'Fleet', section: 'fleet', needs: 'history', show: fleetPage}],
  ['/cluster', {title: 'Cluster', section: 'fleet', needs: 'history', show: clusterPage}],
  ['/overview', {title: 'Overview', section: 'overview', needs: 'history', show: overviewPage}],
  ['/decisions', {title: 'Decisions', section: 'decisions', needs: 'history', show: listPage}],
  ['/decision', {title: 'Decision', section: 'decisions', needs: 'history', show: decisionPage}],
  ['/subject', {title: 'Timeline', section: 'decisions', needs: 'history', show: subjectPage}],
  ['/plan', {title: 'Plan', section: 'plan', needs: 'decide', show: planPage}],
]);
const notFoundPage = {
  title: 'Not found',
  show: ({root}) => fill(root, heading('No such page'), empty(link('/', {}, 'Go to the fleet page'))),
};

// The overview was once at /, and links to it have a span.
const pageAt = (path, params) => pages.get(path === '/' && params.span ? '/overview' : path) ?? notFoundPage;

const main = document.getElementById('main');
let pageController;

// There is no event when the dashboard first loads.
async function navigate(event) {
  pageController?.abort();
  pageController = new AbortController();
  const {signal} = pageController;
  leadToUsablePage();
  const {path, params} = currentRoute();
  const page = permitted(pageAt(path, params));
  const focusedId = focusedIdIn(main);

  document.title = `${page.title} · umpire`;
  for (const tab of document.querySelectorAll('[data-section]')) {
    tab.ariaCurrent = tab.dataset.section === page.section ? 'page' : null;
    tab.hidden = !mayOpen(pages.get(tab.hash.slice(1)));
  }
  const root = h('div', {class: 'page'});
  fill(main, root);
  try {
    const shown = page.show({root, params, signal});
    if (event) {
      // Changing a filter draws the page again. The keyboard focus must stay in the same field.
      (document.getElementById(focusedId) ?? main).focus({preventScroll: true});
      scrollTo(0, 0);
    }
    await shown;
  } catch (error) {
    if (!signal.aborted) fill(root, heading(page.title), errorBox(error));
  }
}

await startShell(navigate);
addEventListener('hashchange', navigate);
navigate();
