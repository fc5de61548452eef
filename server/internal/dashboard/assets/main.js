// Shows the page that the URL names.
import {fill} from './lib/dom.js';
import {currentRoute} from './lib/route.js';
import {decisionPage} from './pages/decision.js';
import {listPage} from './pages/list.js';
import {overviewPage} from './pages/overview.js';
import {planPage} from './pages/plan.js';
import {subjectPage} from './pages/subject.js';
import {failure} from './ui/failure.js';
import {empty, heading, link} from './ui/parts.js';
import {startShell} from './ui/shell.js';

// A page is given {root, params, signal}; the signal ends its calls and timers when the user leaves.
const pages = new Map([
  ['/', {title: 'Overview', section: 'overview', show: overviewPage}],
  ['/decisions', {title: 'Decisions', section: 'decisions', show: listPage}],
  ['/decision', {title: 'Decision', section: 'decisions', show: decisionPage}],
  ['/subject', {title: 'Timeline', section: 'decisions', show: subjectPage}],
  ['/plan', {title: 'Plan', section: 'plan', show: planPage}],
]);
const missing = {
  title: 'Not found',
  show: ({root}) => fill(root, heading('No such page'), empty(link('/', {}, 'Go to the overview'))),
};

const main = document.getElementById('main');
let visit;

async function navigate(event) {
  visit?.abort();
  const {signal} = (visit = new AbortController());
  const {path, params} = currentRoute();
  const page = pages.get(path) ?? missing;
  const focused = main.contains(document.activeElement) && document.activeElement.id;

  document.title = `${page.title} · umpire`;
  for (const tab of document.querySelectorAll('[data-section]')) {
    tab.ariaCurrent = tab.dataset.section === page.section ? 'page' : null;
  }
  const root = document.createElement('div');
  root.className = 'page';
  fill(main, root);
  try {
    const shown = page.show({root, params, signal});
    if (event) {
      // Changing a filter draws the page anew; the keyboard stays where it was.
      (document.getElementById(focused) ?? main).focus({preventScroll: true});
      scrollTo(0, 0);
    }
    await shown;
  } catch (error) {
    if (!signal.aborted) fill(root, heading(page.title), failure(error));
  }
}

await startShell();
addEventListener('hashchange', navigate);
navigate();
