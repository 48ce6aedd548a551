// The page holds a text. The server edits it, makes its controls, and plays it.
import { cancel, follow, isCurrent, news, replaceWorks, showStates } from "./answers.js";
import { ensuring, listen } from "./controls.js";
import { showProblems, showText, textArea } from "./editor.js";
import { drafts, given, remember, save, state } from "./state.js";
import { NoAnswer, all, ask, download, element, morph, one, pause, toast } from "./tools.js";

// While a slider moves, each answer gets this long to show itself before the next one cancels it.
const TIME_TO_SHOW = 400;
const AFTER_TYPING = 250, BETWEEN_TRIES = 1000;

let isAsking = false, typing;
const scrolled = {};

const changesText = (wish) => wish.edits?.length || wish.drop;
const isOffline = () => !one("#offline").hidden;
const complain = (error) => toast([error.message], "problem");

/** One at a time, since each edits the text that the one before gave back. Each waits until it is answered. */
async function request(wish = {}) {
  const { waiting } = state;
  if (wish.slider && waiting.length > 1 && waiting.at(-1).slider === wish.slider) waiting.pop();
  waiting.push(wish);
  save();
  if (isAsking) return;
  isAsking = document.body.ariaBusy = true;
  while (state.waiting.length) {
    try {
      await look(state.waiting[0]);
    } catch (error) {
      one("#offline").hidden = !(error instanceof NoAnswer);
      if (isOffline()) await pause(BETWEEN_TRIES);
      else state.waiting.shift() && complain(error);
    }
  }
  isAsking = document.body.ariaBusy = false;
}

async function answered() {
  while (isAsking && !isOffline()) await pause(20);
}

async function look(wish) {
  const { edits = [], drop = null, start = [], slider } = wish;
  const { page, name, text, folds, tab, pinned } = state;
  const body = JSON.stringify({
    page, name, text, folds, tab, pinned, edits, drop,
    start: isOffline() ? ["live", ...start] : start,
    on_show: state.onShow,
    replication: String(state.replication),
    last_readable: one("#controls > *") ? "" : state.lastReadable,
  });
  const reply = await ask("/look", { method: "POST", body, headers: { "content-type": "application/json" } });
  one("#offline").hidden = true;
  // If it was taken back meanwhile it is dropped, and if somebody has typed it is asked again.
  if (state.waiting[0] !== wish || state.text !== text) return;
  state.waiting.shift();
  if (reply.text !== text) remember(slider);
  state.text = reply.text;
  if (reply.refused.length) toast([...reply.refused, ...reply.about_file], "problem");
  else if (changesText(wish)) toast(reply.about_file);
  const shown = Object.entries(reply.started).map(([started, id]) => {
    state.works[started] = { id, digest: reply.digests[started] };
    return follow(started);
  });
  show(reply, tab);
  if (slider) await Promise.race([...shown, pause(TIME_TO_SHOW)]);
}

function show(reply, tab) {
  if (reply.readable) state.lastReadable = reply.text;
  // Controls that are ahead of this reply would jump back.
  if ("controls" in reply && !state.waiting.some(changesText)) {
    morph(one("#controls"), reply.controls);
    if (reply.form.trim()) morph(one(`#${tab} > .form`), reply.form);
    one("#title").textContent = reply.title;
    one(".noun").textContent = reply.noun;
    document.title = `${reply.title} · dicenight`;
  }
  one("#controls").inert = !reply.readable;
  // The other tabs' forms are of an earlier text, until they are opened.
  for (const form of all("[role=tabpanel] > .form")) form.inert = !reply.readable || form.parentElement.id !== tab;
  showText(state.text);
  showProblems(reply.problems, reply.notes);
  showStates(reply);
  const isPinned = state.pinned !== null, isAtPin = state.pinned === state.text;
  one("#pin").textContent = isPinned ? "Pin this instead" : "Pin this setting";
  one("#pin").disabled = "live" in reply.stopped;
  one("#unpin").hidden = !isPinned;
  one("#to-pin").hidden = !isPinned || isAtPin;
  one("#pin-state").textContent = !isPinned ? "Then see what a change does, on the same dice."
    : isAtPin ? "Pinned. Change anything to compare it." : "";
  one("#undo").disabled = !state.history.length;
  save();
}

/** With `works`, it is a change of scenario. Edits that wait are for the text that is replaced. */
function change({ works, ...changes }) {
  if ("text" in changes) state.waiting = [];
  Object.assign(state, changes);
  if (works) replaceWorks(works);
  showText(state.text);
  request({ start: ["live", ...(works && state.tab === "replay" ? ["replay"] : [])] });
}

/** Each tab and each pane keeps its own place. A wide window scrolls the answers, and a narrow one itself. */
function keepingPlace(switchView) {
  const isNarrow = one("#phone").offsetHeight > 0, shown = document.body.dataset;
  const view = () => (!isNarrow ? shown.question : shown.pane === "answers" ? `answers ${shown.question}` : shown.pane);
  const scroller = isNarrow ? document.scrollingElement : one("#answers");
  scrolled[view()] = scroller.scrollTop;
  switchView();
  scroller.scrollTop = scrolled[view()] ?? 0;
}

function chooseTab(tab) {
  state.tab = one(`[data-tab="${tab}"]`) ? tab : "live";
  for (const button of all("[role=tab]")) {
    const isChosen = button.dataset.tab === state.tab;
    Object.assign(button, { ariaSelected: isChosen, tabIndex: isChosen ? 0 : -1 });
    one(`#${button.dataset.tab}`).hidden = !isChosen;
  }
  document.body.dataset.question = state.tab;
}

function choosePane(pane) {
  document.body.dataset.pane = pane;
  for (const button of all("nav button")) button.ariaPressed = button.dataset.pane === pane;
}

function offerDrafts() {
  const others = drafts().filter(({ text }) => ![state.text, given.opening.text].includes(text));
  const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  one("#drafts").hidden = !others.length;
  one("#drafts").replaceChildren(...others.map((draft) => Object.assign(new Option(`${draft.name}, ${when(draft.changed)}`), { draft })));
}

function onClick(selector, act) {
  for (const button of all(selector)) button.addEventListener("click", () => act(button));
}

listen({
  onEdits: (edits, slider) => request({ edits, slider, start: ["live"] }),
  onDrop: (drop) => request({ drop, start: ["live"] }),
  onFold(key, isOpen) {
    state.folds[key] = isOpen;
    request();
  },
});

textArea.addEventListener("input", () => {
  remember("typing");
  state.text = textArea.value;
  save();
  clearTimeout(typing);
  typing = setTimeout(() => request({ start: ["live"] }), AFTER_TYPING);
});

one("#scenarios").addEventListener("change", ({ target }) => {
  const chosen = target.selectedOptions[0].draft ?? given.bundled[target.value] ?? given.opening;
  const { pinned, onShow, folds, works } = state;
  target.value = "";
  remember(null, { pinned, onShow, folds, works });
  change({ name: chosen.name, text: chosen.text, pinned: chosen.pinned ?? null, onShow: chosen.onShow, folds: {}, works: {} });
});
addEventListener("storage", offerDrafts);

one("#replication").addEventListener("change", ({ target }) => {
  state.replication = target.value || 0;
  request({ start: ["replay"] });
});

one("[role=tablist]").addEventListener("keydown", ({ key, target }) => {
  const tabs = all("[role=tab]"), at = tabs.indexOf(target);
  const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[key];
  if (to === undefined) return;
  tabs.at(to).focus();
  tabs.at(to).click();
});

onClick("[role=tab]", ({ dataset: { tab } }) => {
  keepingPlace(() => chooseTab(tab));
  request({ start: tab === "replay" && !isCurrent(tab) ? [tab] : [] });
});
onClick("[data-start]", async (button) => {
  const panel = button.closest("[role=tabpanel]");
  await answered();
  request({ edits: ensuring(one(".form > *", panel)), start: [panel.id] });
});
onClick("[data-cancel]", () => cancel(state.tab).catch(complain));
onClick("nav button", ({ dataset }) => keepingPlace(() => choosePane(dataset.pane)));
onClick("#undo", async () => {
  await answered();
  change(state.waiting.some(changesText) ? { text: state.text } : state.history.pop() ?? {});
});
onClick("#pin", async () => {
  await answered();
  change({ pinned: state.text, onShow: news.live?.on_show ?? state.onShow });
});
onClick("#unpin", () => {
  one("#pin").focus();
  change({ pinned: null, onShow: null });
});
onClick("#to-pin", () => {
  one("#pin").focus();
  remember();
  change({ text: state.pinned });
});
onClick("#download", async () => {
  await answered();
  download(state.name + given.fileEnding, new Blob([state.text], { type: "application/yaml" }));
  if (state.waiting.some(changesText)) toast(["This file lacks the changes that are waiting for the workbench to answer."], "problem");
});
// Fetched here, since a browser does not say why a download has failed.
one("#answers").addEventListener("click", (event) => {
  const link = event.target.closest("a[download]");
  if (!link) return;
  event.preventDefault();
  ask(link.href, {}, "blob").then((blob) => download(link.download, blob), complain);
});

one("#replication").value = state.replication;
chooseTab(state.tab);
choosePane("controls");
showText(state.text);
offerDrafts();
replaceWorks(state.works);
request({ start: ["live"] });
