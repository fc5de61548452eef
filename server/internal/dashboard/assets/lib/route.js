// A route is #/path?name=value, so that a URL holds everything that a page shows.

export function query(params) {
  const text = new URLSearchParams(Object.entries(params).filter(([, value]) => value)).toString();
  return text && `?${text}`;
}

export const href = (path, params = {}) => `#${path}${query(params)}`;

export function goTo(path, params) {
  location.hash = href(path, params);
}

export function currentRoute() {
  const [path, ...rest] = location.hash.slice(1).split('?');
  return {path: path || '/', params: Object.fromEntries(new URLSearchParams(rest.join('?')))};
}

// Keeps only the named parameters, because the server refuses a parameter that it does not know.
export const pick = (params, names) =>
  Object.fromEntries(names.filter(name => params[name]).map(name => [name, params[name]]));
