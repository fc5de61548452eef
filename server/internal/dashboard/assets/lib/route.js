// A route is #/path?name=value, so that a URL holds everything that a page shows.

export function query(params) {
  const text = new URLSearchParams(Object.entries(params).filter(([, value]) => value)).toString();
  return text && `?${text}`;
}

export const href = (path, params = {}) => `#${path}${query(params)}`;

export function goTo(path, params) {
  location.hash = href(path, params);
}

// repeated has the names that are given more than once. params has the last value of each.
export function currentRoute() {
  const [path, ...rest] = location.hash.slice(1).split('?');
  const search = new URLSearchParams(rest.join('?'));
  const repeated = new Set([...search.keys()].filter(name => search.getAll(name).length > 1));
  return {path: path || '/', params: Object.fromEntries(search), repeated};
}

// Keeps only the named parameters that have a value.
export const pick = (params, names) =>
  Object.fromEntries(names.filter(name => params[name]).map(name => [name, params[name]]));
