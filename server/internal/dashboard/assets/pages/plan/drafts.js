// The manifests on the plan page. They are kept in sessionStorage, which belongs to one tab and outlives a reload
// and a sign-in. They may hold Secrets, so they are never in localStorage or in a URL.

// What the storage cannot hold. It is lost when the page unloads, so the browser asks first.
const unsaved = new Set();
export const hasUnsavedWork = () => unsaved.size > 0;
addEventListener('beforeunload', event => {
  if (hasUnsavedWork()) event.preventDefault();
});

// Gives undefined if nothing is stored, and null in place of a value that did not fit.
function load(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key) ?? '');
  } catch {
    return undefined;
  }
}

function tryToStore(key, value) {
  try {
    if (value?.length === 0) sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false; // The storage is full, or the browser forbids it.
  }
}

function save(key, value) {
  unsaved.delete(key);
  if (tryToStore(key, value) || value.length === 0) return;
  unsaved.add(key);
  tryToStore(key, null); // An older value must not come back as if it were the latest.
}

export const pastedName = 'pasted';

class Draft {
  #keys;
  // The clusters that are left out of the plan. They are not stored.
  without = [];

  constructor(name) {
    this.#keys = {text: `plan.${name}.text`, sources: `plan.${name}.sources`};
    const [text, sources] = [load(this.#keys.text), load(this.#keys.sources)];
    this.text = text ?? '';
    this.sources = sources ?? [];
    this.wasLost = text === null || sources === null;
  }

  get isEmpty() {
    return this.text.trim() === '' && this.sources.length === 0;
  }

  get isKept() {
    return Object.values(this.#keys).every(key => !unsaved.has(key));
  }

  // Takes text, sources or both. A part that did not fit before may fit now, so it is stored again too.
  update(changes) {
    for (const [field, key] of Object.entries(this.#keys)) {
      this[field] = changes[field] ?? this[field];
      if (field in changes || unsaved.has(key) || this.wasLost) save(key, this[field]);
    }
    this.wasLost = false;
  }

  // Adds sources, and numbers each one whose name is taken. Gives the earlier sources that have their names.
  add(sources) {
    const taken = new Set([pastedName, ...this.sources.map(({name}) => name)]);
    const numbered = sources.map(source => {
      let name = source.givenName;
      for (let n = 2; taken.has(name); n++) name = `${source.givenName} (${n})`;
      taken.add(name);
      return {...source, name};
    });
    const givenNames = new Set(sources.map(({givenName}) => givenName));
    const namesakes = this.sources.filter(({givenName}) => givenNames.has(givenName));
    this.update({sources: [...this.sources, ...numbered]});
    return namesakes;
  }
}

// The example is a draft of its own, so that it never replaces the user's.
export const drafts = {
  own: new Draft('own'),
  example: new Draft('example'),
  showsExample: load('plan.shown') === 'example',

  get current() {
    return this.showsExample ? this.example : this.own;
  },

  show(name) {
    this.showsExample = name === 'example';
    tryToStore('plan.shown', this.showsExample ? name : '');
  },
};
