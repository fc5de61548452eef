// The manifests on the plan page: the pasted text, and the sources of sources.js.
import {load, save} from './storage.js';

export const pastedName = 'pasted';

class Draft {
  #name;
  // By field, a promise of whether its latest value is kept.
  #saves = {};
  // The clusters that are left out of the plan. They are not stored.
  without = [];

  static async restore(name) {
    const [text, sources] = [await load(`plan.${name}.text`), await load(`plan.${name}.sources`)];
    const draft = new Draft();
    draft.#name = name;
    return Object.assign(draft, {text: text ?? '', sources: sources ?? [], wasLost: text === null || sources === null});
  }

  get isEmpty() {
    return this.text.trim() === '' && this.sources.length === 0;
  }

  async isKept() {
    return (await Promise.all(Object.values(this.#saves))).every(Boolean);
  }

  // Takes text, sources or both.
  update(changes) {
    Object.assign(this, changes);
    // Saving both also removes the mark of what was lost.
    for (const field of this.wasLost ? ['text', 'sources'] : Object.keys(changes)) {
      this.#saves[field] = save(`plan.${this.#name}.${field}`, this[field]);
    }
    this.wasLost = false;
  }

  // Gives a function that undoes it.
  clear() {
    const {text, sources} = this;
    this.update({text: '', sources: []});
    this.without = [];
    return () => this.update({text, sources});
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
  own: await Draft.restore('own'),
  example: await Draft.restore('example'),
  showsExample: await load('plan.shown') === 'example',

  get current() {
    return this.showsExample ? this.example : this.own;
  },

  show(name) {
    this.showsExample = name === 'example';
    save('plan.shown', this.showsExample ? name : '');
  },
};
