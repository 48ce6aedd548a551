// Turns what is done to a control into the edit that the control carries.
import { given } from "./state.js";
import { all, one, toast } from "./tools.js";

const carried = (holder, name) => holder?.dataset[name] && JSON.parse(holder.dataset[name]);

function editOf(input) {
  if (input.tagName === "SELECT") return carried(input.selectedOptions[0], "edit");
  if (input.matches(".ticks input")) return editOfTicks(input);
  if (input.type === "checkbox") return carried(input, input.checked ? "edit" : "undo");
  const edit = carried(input, "edit");
  if (input.tagName === "BUTTON" || !edit) return edit;
  const text = input.type === "range" ? carried(input, "stops")[input.value] : input.value.trim();
  const box = one("[type=text], textarea", input.parentElement);
  box.value = box.defaultValue = text;
  if (!text) return carried(input, "undo");
  return edit.how === "list" ? { ...edit, how: "parse", value: `[${text}]` } : { ...edit, value: text };
}

/** All the words that are ticked now, the latest last. */
function editOfTicks(input) {
  const ticked = all("input:checked", input.closest(".ticks")), rankOf = (tick) => +tick.nextElementSibling.dataset.rank;
  input.nextElementSibling.dataset.rank = Math.max(0, ...ticked.map(rankOf)) + 1;
  const words = ticked.sort((a, b) => rankOf(a) - rankOf(b)).map((tick) => carried(tick, "edit").value);
  return { ...carried(input, "edit"), value: words };
}

/** What must be written out before anything within `holder` can be edited, the outermost first. */
export function ensuring(holder) {
  const found = holder?.closest("[data-ensure]");
  return found ? [...ensuring(found.parentElement), carried(found, "ensure")] : [];
}

/** `zone` is the section that takes files, if it was dropped on one. */
async function dropOf(file, zone) {
  if (file.size > given.largestFile) {
    return toast([`${file.name} is larger than the limit of ${given.largestFile.toLocaleString("en")} bytes.`], "problem");
  }
  const address = await new Promise((onRead) => {
    const reader = Object.assign(new FileReader(), { onloadend: () => onRead(reader.result) });
    reader.readAsDataURL(file);
  });
  if (!address) return toast([`${file.name} cannot be read.`], "problem");
  const hints = all("[data-hint]").map((menu) => [menu.dataset.hint, menu.value || null]);
  const data = address.split(",")[1] ?? "";
  return { kind: zone?.dataset.takes, name: file.name, data, ...Object.fromEntries(hints) };
}

export function listen({ onEdits, onFold, onDrop }) {
  function act(input) {
    const edit = editOf(input);
    if (!edit) return;
    const own = input.closest("[data-key]");
    // A control that replaces its whole value needs only what lies around it.
    const within = JSON.stringify(edit.path) === own.dataset.key ? own.parentElement : own;
    if (input.matches("button.add")) onFold(JSON.stringify(edit.path), true);
    onEdits([...ensuring(within), edit], input.type === "range" ? input.id : null);
    if (input.matches("select.add")) input.selectedIndex = 0;
    if (input.matches(".remove")) {
      one(":scope > .add", within)?.focus();
      // The items after it move up, so their controls point at the wrong ones until the reply.
      for (let item = own; item?.matches("[data-key]"); item = item.nextElementSibling) item.inert = true;
    }
  }

  async function take(file, target) {
    const drop = file && (await dropOf(file, target.closest("[data-takes]")));
    if (drop) onDrop(drop);
  }

  // An arrow key would choose the next entry at once, and choosing one of these is a deed.
  document.addEventListener("keydown", (event) => {
    if (!(event.key.startsWith("Arrow") && event.target.matches("select.add, #scenarios") && event.target.showPicker)) return;
    event.preventDefault();
    event.target.showPicker();
  });
  document.addEventListener("input", ({ target }) => target.type === "range" && act(target));
  document.addEventListener("change", async ({ target }) => {
    if (target.type === "file") {
      await take(target.files[0], target);
      target.value = "";
    } else if (target.type !== "range" && target.closest("[data-key]")) act(target);
  });
  document.addEventListener("click", ({ target, detail }) => {
    const button = target.closest("[data-key] button");
    if (detail > 1 && button?.matches(".remove")) return;  // the next item's button has taken its place
    if (button?.matches(".opener")) onFold(button.closest("[data-key]").dataset.key, button.ariaExpanded !== "true");
    else if (button) act(button);
  });
  for (const name of ["dragover", "drop"]) {
    document.addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();  // or the browser would leave the page to show the file
      if (name === "drop") take(event.dataTransfer.files[0], event.target);
    });
  }
}
