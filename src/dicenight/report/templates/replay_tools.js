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

  clock(seconds) {
    const two = (number) => String(Math.floor(number)).padStart(2, "0");
    return `${Math.floor(seconds / 3600)}:${two((seconds / 60) % 60)}:${two(seconds % 60)}`;
  },
};
