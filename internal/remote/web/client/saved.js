// What outlives the page. A browser may refuse storage, and then nothing does.

/** @param {string} name */
export function load(name) {
  try {
    return localStorage.getItem(`autocursor.${name}`) ?? "";
  } catch {
    return "";
  }
}

/** @param {string} name @param {string} value */
export function save(name, value) {
  try {
    if (value) localStorage.setItem(`autocursor.${name}`, value);
    else localStorage.removeItem(`autocursor.${name}`);
  } catch {
    // It lasts as long as the page.
  }
}
