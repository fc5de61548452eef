// The kinds of parameter that a page can take. Each is a function that says what is wrong with a value, if anything.
// The value is undefined if the URL has none.
import {readTime, timeForms} from './times.js';

export const anyText = () => undefined;

// A name must match exactly, so the page points out a space at either end of one.
export const exactName = () => undefined;
export const requiredName = value => !value && 'is missing';

export const oneOf = words => value => value && !words.includes(value) && `must be one of ${words.join(', ')}`;

export const aTime = value => value && !readTime(value) && `must be ${timeForms}`;

export const aPositiveNumber = value => value && !/^[1-9]\d*$/.test(value) && 'must be a whole number, from 1';
