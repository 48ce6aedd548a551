// Follows the server's work, and puts what it has to show into that tab's panel.
import { state } from "./state.js";
import { all, ask, element, one } from "./tools.js";

const SAID = {
  waiting: "Waiting for another job to end…",
  cancelled: "Cancelled.",
  gone: "The workbench no longer has this answer. Start it again.",
};
const shown = new WeakMap();
export const news = {};
// By tab, from the latest look at the text: the fault that stops it, and the digest of its question.
let stopped = {}, digests = {};

const isBusy = (latest) => ["waiting", "working"].includes(latest?.state);
export const isCurrent = (tab) => state.works[tab] && state.works[tab].digest === digests[tab];

/** Resolves once there is a picture, or never will be. The following goes on after that. */
export function follow(tab) {
  const { id } = state.works[tab];
  let latest = { version: 0, state: "working", parts: {} };
  show(tab, latest);
  return new Promise(async (hasPicture) => {
    while (isBusy(latest)) {
      latest = await ask(`/work/${id}/after/${latest.version}`)
        .catch((error) => ({ state: "failed", failure: error.message, parts: {} }));
      if (state.works[tab]?.id !== id) break;
      show(tab, latest);
      if ("picture" in latest.parts) hasPicture();
    }
    hasPicture();
  });
}

/** For another scenario: drops every tab's answer and form, and follows `works` instead. */
export function replaceWorks(works) {
  for (const { id: tab } of all("[role=tabpanel]:not(#live)")) {
    if (isBusy(news[tab])) cancel(tab).catch(() => {});
    delete news[tab];
    for (const part of all("[data-part], .form", one(`#${tab}`))) {
      shown.delete(part);
      part.replaceChildren();
    }
  }
  state.works = works;
  Object.keys(works).filter((tab) => one(`#tab-${tab}`)).forEach(follow);
}

function show(tab, latest) {
  news[tab] = latest;
  for (const part of all("[data-part]", one(`#${tab}`))) {
    const html = latest.parts[part.dataset.part];
    if (html !== undefined && html !== shown.get(part)) {
      shown.set(part, html);
      part.innerHTML = html;
      if (tab !== "live") one(".actions", part.parentElement).scrollIntoView();
    }
    part.classList.toggle("stale", html === undefined);
  }
  showState(tab);
}

export function showStates(reply) {
  ({ stopped, digests } = reply);
  all("[role=tabpanel]").forEach((panel) => showState(panel.id));
}

function showState(tab) {
  const panel = one(`#${tab}`), latest = news[tab] ?? { parts: {} }, isLive = tab === "live";
  const busy = isBusy(latest);
  const lines = (latest.notes ?? []).map((note) => ["note", note]);
  if (latest.failure) lines.unshift(["problem", latest.failure]);
  if (!isLive && SAID[latest.state]) lines.unshift(["note", SAID[latest.state]]);
  if (stopped[tab]) {
    const kept = isLive && latest.parts.headline ? "This is the last good answer. " : "";
    lines.unshift(["problem", `${kept}To go on, mend this: ${stopped[tab]}`]);
  } else if (!isLive && latest.state === "done" && digests[tab] && !isCurrent(tab)) {
    lines.unshift(["note", "The scenario has changed since this answer."]);
  }
  const said = one(".said", panel), fresh = lines.map(([kind, text]) => element("p", kind, text));
  if (said.textContent !== lines.map((line) => line[1]).join("")) said.replaceChildren(...fresh);

  const bar = one("progress", panel);
  bar.hidden = latest.state !== "working";
  if (latest.wanted) bar.value = latest.done / latest.wanted;
  else bar.removeAttribute("value");
  one(`#tab-${tab}`).classList.toggle("busy", busy && !isLive);
  panel.dataset.state = latest.state ?? "";
  const cancel = one("[data-cancel]", panel);
  if (cancel === document.activeElement && !busy) one("[data-start]", panel).focus();
  if (cancel) cancel.hidden = !busy;
  if (isLive) {
    const trouble = stopped.live || latest.failure;
    Object.assign(one("#echo"), { textContent: trouble || one(".sentence", panel).textContent, className: trouble ? "problem" : "" });
  }
}

export function cancel(tab) {
  return ask(`/work/${state.works[tab].id}`, { method: "DELETE" });
}
