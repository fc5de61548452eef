// Builds elements. A string child is always a text node, so no text can become markup.

// An attribute whose value is a function is an event listener, such as onclick.
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name.slice('on'.length), value);
    else if (value === true) element.setAttribute(name, '');
    else if (value !== false && value !== undefined) element.setAttribute(name, value);
  }
  return fill(element, children);
}

// Makes an HTML element.
export const h = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

// Replaces an element's children. It flattens lists, and skips false, null and undefined.
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child !== false && child !== null && child !== undefined) element.append(child);
  }
  return element;
}

// The id of the element that has the keyboard focus, or '' if the focus is outside the container.
export const focusedIdIn = container => (container.contains(document.activeElement) ? document.activeElement.id : '');
