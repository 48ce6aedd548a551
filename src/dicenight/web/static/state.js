// All that a reload must bring back. Each browser tab stores its own, and none overwrites another's.
import { one } from "./tools.js";

const MOST_TO_UNDO = 40, MOST_DRAFTS = 12;

export const given = JSON.parse(one("#given").textContent);
const key = `dicenight ${given.key}`;

/** A browser may refuse to store, or be full. */
function attempt(useStorage) {
  try {
    return useStorage();
  } catch {
    return null;
  }
}

/** What all tabs have stored, the last changed first. */
export function drafts() {
  const stored = attempt(() => Object.entries(localStorage).filter(([name]) => name.startsWith(key)));
  return (stored ?? [])
    .map(([name, json]) => ({ changed: 0, ...JSON.parse(json), storedAs: name }))
    .sort((a, b) => b.changed - a.changed);
}

export const state = {
  ...given.opening, pinned: null, onShow: null, lastReadable: "", changed: 0,
  folds: {}, tab: "live", replication: 0, history: [], waiting: [],
  ...drafts()[0],
  works: {},
  ...attempt(() => JSON.parse(sessionStorage.getItem(key))),
};
// A duplicated tab gets a copy of the session's storage, but is a page of its own.
if (!state.page || performance.getEntriesByType("navigation")[0]?.type !== "reload") state.page = crypto.randomUUID();

let savedText = state.text;

export function save() {
  if (state.text !== savedText) [savedText, state.changed] = [state.text, Date.now()];
  for (const [storage, name] of [["sessionStorage", key], ["localStorage", `${key} ${state.page}`]]) {
    // A large scenario may leave no room for its history.
    [state, { ...state, history: [] }].some((kept) => attempt(() => !window[storage].setItem(name, JSON.stringify(kept))));
  }
}

const texts = new Set();
for (const { text, storedAs } of drafts()) {
  if (texts.has(text) || texts.size >= MOST_DRAFTS) localStorage.removeItem(storedAs);
  texts.add(text);
}

let lastCause, lastTime = 0;

/** One drag or one burst of typing is one step to undo. `more` is what else the step takes away. */
export function remember(cause, more) {
  const goesOn = cause && cause === lastCause && Date.now() - lastTime < 1500;
  [lastCause, lastTime] = [cause, Date.now()];
  if (!more && (goesOn || state.history.at(-1)?.text === state.text)) return;
  state.history = [...state.history, { name: state.name, text: state.text, ...more }].slice(-MOST_TO_UNDO);
}
