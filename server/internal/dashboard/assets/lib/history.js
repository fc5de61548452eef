// Reads what the history lacks.
import {get} from './api.js';
import {now} from './clock.js';
import {isoTime} from './times.js';

// Every reply of CountDecisions says where the history begins and what was dropped, so this counts only one second.
export const readHistoryGaps = signal =>
  get('/v1/decisions:count', {since: isoTime(now() - 1000), until: isoTime(now()), step: '1s'}, signal);
