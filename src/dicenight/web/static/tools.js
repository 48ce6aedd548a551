export const one = (selector, within = document) => within.querySelector(selector);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];
export const pause = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export class NoAnswer extends Error {
  message = "The workbench is not answering. Start it again.";
}

/** The reply's body, read `as` JSON or a blob. */
export async function ask(address, options, as = "json") {
  const lost = () => Promise.reject(new NoAnswer());
  const reply = await fetch(address, options).catch(lost);
  if (!reply.ok) throw new Error(await reply.text());
  return reply.status === 204 ? null : reply[as]().catch(lost);
}

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  Object.assign(element("a", ""), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Shows some lines until they are dismissed. */
export function toast(lines, kind = "note") {
  const close = element("button", "", "OK");
  close.onclick = () => toast([]);
  const contents = lines.length ? [element("div", "", ...lines.map((line) => element("p", "", line))), close] : [];
  Object.assign(one("#toast"), { className: kind }).replaceChildren(...contents);
}

/** Makes `holder` hold `html`, and keeps the elements that stay, so that a drag or the focus goes on. */
export function morph(holder, html) {
  morphChildren(holder, Object.assign(document.createElement("template"), { innerHTML: html }).content);
}

function morphChildren(old, fresh) {
  const wanted = [...fresh.children];
  if (!wanted.length || [...fresh.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim() && !old.matches("label"))) {
    if (old.innerHTML !== (fresh.innerHTML ?? "")) old.replaceChildren(...fresh.childNodes);
    return;
  }
  const spare = [...old.children];
  const matches = wanted.map((node) => {
    const at = spare.findIndex((each) => each.tagName === node.tagName && each.id === node.id);
    return at < 0 ? null : spare.splice(at, 1)[0];
  });
  spare.forEach((node) => node.remove());
  wanted.forEach((node, at) => {
    const kept = matches[at] ?? node;
    if (old.children[at] !== kept) old.insertBefore(kept, old.children[at] ?? null);
    if (kept !== node && !("keep" in kept.dataset)) morphElement(kept, node);
  });
}

function morphElement(old, fresh) {
  const inUse = old === document.activeElement && (old.type === "range" || old.value !== old.defaultValue);
  const { value, checked, selectedIndex } = fresh;
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  morphChildren(old, fresh);
  if (old.type === "checkbox") old.checked = checked;
  else if (old.tagName === "SELECT") old.selectedIndex = selectedIndex;
  else if (old.matches("input, textarea") && !inUse && old.value !== value) old.value = value;
}
