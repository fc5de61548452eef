// Shows a page: it checks the parameters first, and tries again while the server does not answer.
import {get, isTemporary, sleep} from '../lib/api.js';
import {isClockSet} from '../lib/clock.js';
import {fill} from '../lib/dom.js';
import {redraw} from '../lib/redraw.js';
import {pick} from '../lib/route.js';
import {errorBox} from './error.js';
import {paramErrors, paramNotes} from './params.js';
import {heading} from './parts.js';
import {retryDelay, staleNote} from './state.js';

// Takes an entry of the table in main.js. notes is an element above root. It returns when the page has loaded.
export async function showPage(page, route, {notes, root, signal, memory}) {
  const declared = page.params ?? {};
  const errors = paramErrors(route, declared);
  if (errors.length > 0) {
    fill(root, heading(page.title), errors);
    return;
  }
  const params = pick(route.params, Object.keys(declared));
  const remarks = page.params && paramNotes(route, declared);
  fill(notes, remarks);
  while (!signal.aborted) {
    try {
      // A page of the history needs the server's clock, which any answer sets.
      if (page.needs === 'history' && !isClockSet()) await get('/session', {}, signal);
      await page.show({root, params, signal, memory});
      break;
    } catch (error) {
      if (!isTemporary(error)) {
        fill(root, heading(page.title), errorBox(error));
        break;
      }
      root.hidden = true;
      redraw(notes, heading(page.title), staleNote(error.message));
      await sleep(retryDelay, signal);
    }
  }
  root.hidden = false;
  fill(notes, remarks);
}
