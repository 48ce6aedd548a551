// The phases of every roll, and other activities, around a moment: a lane for each table, or for
// each player if there is one table, or if those at a table roll at once.
function timeline(box, key, replay, rolls) {
  const { svg, element, countUntil } = tools;
  const [BAR, PIXELS_PER_ROLL, NOW_AT] = [18, 42, 0.65];
  const bells = tools.eventsOf(replay, "bell_rung");
  const activities = tools.eventsOf(replay, "acted").map((event) => ({ ...event, table: 1 }));
  const kinds = [...new Set(activities.map((event) => event.activity))];
  const lookOf = (activity) => `activity kind-${kinds.indexOf(activity) % 3}`;
  const actions = [...rolls, ...activities].sort((a, b) => a.start - b.start);
  const usualRoll = rolls.reduce((sum, roll) => sum + roll.scored - roll.start, 0) / rolls.length || 1;
  const cutOff = (roll) => !roll.counted && !roll.timed_out;
  const fumbled = (roll) => roll.fumbledAt !== undefined;

  const keys = [
    ["grab", "grab", true], ["roll", "roll", true], ["score", "score", true],
    ...kinds.map((kind) => [lookOf(kind), kind, true]),
    ["fumble", "fumble", rolls.some(fumbled)],
    ["late", "lost to the shot clock", rolls.some((roll) => roll.timed_out)],
    ["bell", "bell", bells.length],
    ["cut", kinds.length || rolls.some((roll) => roll.interrupted) ? "cut off" : "cut off by the bell", actions.some(cutOff)],
  ];
  key.append(...keys.filter(([, , used]) => used).flatMap(([look, text]) => [element("span", look, text), " "]));

  function namedLanes() {
    const tables = [...tools.grouped(rolls, (roll) => roll.table)].sort(([a], [b]) => a - b);
    if (tables.length > 1 && !tables.some(([, own]) => overlap(own))) {
      return tables.map(([number, own]) => [`Table ${number}`, own]);
    }
    // In the order of their turns, or as they are listed if they begin together.
    const listed = new Map(Object.keys(replay.players).map((name, at) => [name, at]));
    return [...tools.grouped(actions, (action) => action.player)]
      .sort(([a, [first]], [b, [other]]) => first.start - other.start || listed.get(a) - listed.get(b));
  }

  const lanes = namedLanes().map(([name, own]) => {
    const track = svg("svg", { "aria-hidden": true });
    return { own, track, tables: new Set(own.map((roll) => roll.table)), row: element("div", "lane", element("span", "", name), track) };
  });
  const axis = svg("svg", { "aria-hidden": true });
  box.append(element("div", "lanes", element("div", "lane axis", element("span", ""), axis), lanes.map((lane) => lane.row)));

  function drawAction(roll, x) {
    // A roll that was cut off shows where it was heading, unless her next action may follow.
    const end = roll.timed_out || roll.interrupted || roll.activity ? roll.time : roll.scored;
    const bar = (look, from, to) => from < end &&
      svg("rect", { class: look, x: x(from), y: 4, width: x(Math.min(to, end)) - x(from), height: BAR });
    const phases = roll.activity ? bar(lookOf(roll.activity), roll.start, end)
      : [bar("grab", roll.start, roll.grabbed), bar("roll", roll.grabbed, roll.rolled), bar("score", roll.rolled, end)];
    return svg("g", {}, svg("title", {}, `${roll.player}: ${roll.activity ?? tools.facesOf(roll).join(" ")}`),
      phases, fumbled(roll) && bar("fumble", roll.fumbledAt, roll.rolled),
      svg("line", { class: "gap", x1: x(roll.start), x2: x(roll.start), y1: 4, y2: 4 + BAR }),
      !roll.counted && bar(roll.timed_out ? "late" : "cut", roll.start, end));
  }

  return (time, table) => {
    for (const lane of lanes) lane.row.hidden = Boolean(table) && !lane.tables.has(table);
    const width = axis.getBoundingClientRect().width;
    const span = (width / PIXELS_PER_ROLL) * usualRoll || 1;
    const from = Math.max(0, time - NOW_AT * span);
    const x = (moment) => Math.min(1, Math.max(0, (moment - from) / span)) * width;
    const upright = (look, moment) => svg("line", { class: look, x1: x(moment), x2: x(moment), y1: 0, y2: "100%" });
    const [top, bottom] = [box.scrollTop, box.scrollTop + box.clientHeight];
    const inView = lanes.filter(({ row }) => !row.hidden && row.offsetTop + row.offsetHeight >= top && row.offsetTop <= bottom);

    for (const { own, track } of inView) {
      const first = Math.max(0, countUntil(own, from, "start") - 1);
      const near = own.slice(first, countUntil(own, from + span, "start")).filter((roll) => roll.time >= from);
      track.replaceChildren(
        ...near.map((roll) => drawAction(roll, x)),
        svg("rect", { class: "future", x: x(time), width: width - x(time), height: "100%" }),
        ...bells.slice(countUntil(bells, from), countUntil(bells, from + span)).map((bell) => upright("bell", bell.time)),
        upright("now", time));
    }
    axis.replaceChildren(
      tools.label(Math.max(22, x(time)), 19, tools.clock(time)),
      tools.label(width, 19, tools.clock(from + span), { "text-anchor": "end" }));
  };
}
