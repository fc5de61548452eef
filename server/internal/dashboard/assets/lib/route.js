// A route is #/path?name=value, so that a URL holds everything a page shows.

export function query(params) {
  const text = new URLSearchParams(Object.entries(params).filter(([, value]) => value)).toString();
  return text && `?${text}`;
}

export const href = (path, params = {}) => `#${path}${query(params)}`;

export function go(path, params) {
  location.hash = href(path, params);
}

export function currentRoute() {
  const [path, ...rest] = location.hash.slice(1).split('?');
  return {path: path || '/', params: Object.fromEntries(new URLSearchParams(rest.join('?')))};
}

// Keeps the named parameters: the server refuses those it does not know.
export const pick = (params, names) => Object.fromEntries(names.filter(n => params[n]).map(n => [n, params[n]]));
