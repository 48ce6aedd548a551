// What the timeline and each game's scene draw with. Names become text nodes, never markup.
const tools = {
  svg(tag, attributes = {}, ...children) {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children.flat().filter((child) => child || child === 0));
    return node;
  },

  html(tag, ...children) {
    const node = document.createElement(tag);
    node.append(...children.flat());
    return node;
  },

  label(x, y, text, attributes = {}) {
    return tools.svg("text", { x, y, "text-anchor": "middle", ...attributes }, text);
  },

  shortened(name, longest) {
    const letters = [...name];
    return letters.length > longest ? `${letters.slice(0, longest - 1).join("")}…` : name;
  },

  // A die centred on x, y. Without a face it is blank.
  die(x, y, size, face, lit = false) {
    const places = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];
    const pips = places[face ?? 0].map((place) =>
      tools.svg("circle", { cx: ((place % 3) - 1) * 5, cy: (Math.floor(place / 3) - 1) * 5, r: 1.9 }));
    const body = { x: -10, y: -10, width: 20, height: 20, rx: 4, stroke: "#1f2430" };
    return tools.svg("g", { class: "die", transform: `translate(${x} ${y}) scale(${size / 20})` },
      tools.svg("rect", { ...body, fill: lit ? "#f0e442" : "#fff" }), pips);
  },

  // How many of `items`, which are in order of `key`, have it at or before `time`.
  countUntil(items, time, key = "time") {
    let [low, high] = [0, items.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (items[middle][key] <= time) low = middle + 1;
      else high = middle;
    }
    return low;
  },

  latest(items, time, key = "time") {
    return items[tools.countUntil(items, time, key) - 1];
  },

  grouped(items, keyOf) {
    const groups = new Map();
    for (const item of items) {
      if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
      groups.get(keyOf(item)).push(item);
    }
    return groups;
  },

  // The phase that a roll is in, if it is under way.
  phaseOf(roll, time) {
    if (!roll || time < roll.start || time >= roll.time) return null;
    return time < roll.grabbed ? "grab" : time < roll.rolled ? "roll" : "score";
  },

  eventsOf(replay, ...kinds) {
    return replay.events.filter((event) => kinds.includes(event.event));
  },

  // Copies of the rolls, in order of their start, with `fumbledAt` if a die left the table.
  rollsOf(replay) {
    const rolls = tools.eventsOf(replay, "roll").map((roll) => ({ ...roll }));
    const byPlayer = tools.grouped(rolls, (roll) => roll.player);
    for (const fumble of tools.eventsOf(replay, "fumbled")) {
      const roll = byPlayer.get(fumble.player)?.find((own) => own.time >= fumble.time);
      if (roll) roll.fumbledAt = fumble.time - fumble.lasts;
    }
    return rolls.sort((a, b) => a.start - b.start);
  },

  // Numbers for dice with pips, and text for any others.
  facesOf(roll) {
    return roll.labels?.length ? roll.labels : roll.faces;
  },

  // What is going on with one set of dice. They show the last faces until they are thrown again.
  hand(rolls, time) {
    const begun = tools.countUntil(rolls, time, "start");
    const [previous, roll] = [rolls[begun - 2], rolls[begun - 1]];
    const phase = tools.phaseOf(roll, time);
    const lying = phase === "grab" ? previous : roll;
    const faces = lying && lying.rolled <= time ? tools.facesOf(lying) : [];
    const fumbling = phase === "roll" && time >= roll.fumbledAt;
    return { roll, phase, faces, doing: phase && (fumbling ? "fumbles" : `${phase}s`) };
  },

  // A hand as a row of dice: `count` blank ones, if it shows no faces.
  dice({ faces, phase }, count, lit) {
    const shown = faces.length ? faces : Array(count).fill(undefined);
    const row = tools.element("div", `dice ${phase ?? ""}`, shown.map((face) =>
      typeof face === "string" ? tools.element("span", "label", face) : tools.svg("svg", { viewBox: "-11 -11 22 22" }, tools.die(0, 0, 20, face, face && face === lit))));
    row.setAttribute("role", "img");
    row.setAttribute("aria-label", faces.length ? `Dice: ${faces.join(" ")}` : "Dice");
    return row;
  },

  element(tag, classes, ...children) {
    const node = tools.html(tag, children.flat().filter((child) => child || child === 0));
    node.className = classes;
    return node;
  },

  // A box that scrolls, by keyboard too, if its content is taller than a screen or so.
  scroller(label, content) {
    const box = tools.element("div", "scrolls", content);
    box.setAttribute("role", "group");
    box.setAttribute("aria-label", label);
    box.tabIndex = 0;
    return box;
  },

  // Gives `node` the children from `draw`, unless `state` is as it was the last time.
  redraw(node, state, draw) {
    const key = JSON.stringify(state);
    if (node.drawnFor === key) return;
    node.drawnFor = key;
    node.replaceChildren(...[draw()].flat().filter(Boolean));
  },

  clock(seconds) {
    const two = (number) => String(Math.floor(number)).padStart(2, "0");
    return `${Math.floor(seconds / 3600)}:${two((seconds / 60) % 60)}:${two(seconds % 60)}`;
  },
};
