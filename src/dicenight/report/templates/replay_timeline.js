// The three phases of every roll around a moment: a lane for each table, or for each player
// where those at one table roll at once.
function timeline(picture, replay) {
  const { svg, label, countUntil } = tools;
  const [LEFT, LANE, PIXELS_PER_ROLL, NOW_AT] = [70, 26, 42, 0.65];
  const rolls = replay.events.filter((event) => event.event === "roll");
  const bells = replay.events.filter((event) => event.event === "bell_rung");
  const overlap = (lane) => lane.some((roll, at) => at && roll.start < lane[at - 1].time);
  const byTable = tools.grouped([...rolls].sort((a, b) => a.table - b.table), (roll) => `Table ${roll.table}`);
  const lanes = [...([...byTable.values()].some(overlap) ? tools.grouped(rolls, (roll) => roll.player) : byTable)];
  const usualRoll = rolls.reduce((sum, roll) => sum + roll.scored - roll.start, 0) / rolls.length || 1;

  return (time) => {
    const [width, height] = [picture.clientWidth, lanes.length * LANE];
    const span = ((width - LEFT) / PIXELS_PER_ROLL) * usualRoll;
    const from = Math.max(0, time - NOW_AT * span);
    const x = (moment) => LEFT + Math.min(1, Math.max(0, (moment - from) / span)) * (width - LEFT);
    const bar = (kind, y, start, end) =>
      svg("rect", { class: kind, x: x(start), y, width: x(end) - x(start), height: LANE - 8 });
    const drawRoll = (roll, y) =>
      svg("g", {}, svg("title", {}, `${roll.player}: ${roll.faces.join(" ")}`),
        bar("grab", y, roll.start, roll.grabbed),
        bar("roll", y, roll.grabbed, roll.rolled),
        bar("score", y, roll.rolled, roll.scored),
        svg("line", { x1: x(roll.start), x2: x(roll.start), y1: y, y2: y + LANE - 8, stroke: "#fff", "stroke-width": 2 }),
        !roll.counted && bar("cut", y, roll.start, roll.scored));
    const upright = (moment, look) => svg("line", { x1: x(moment), x2: x(moment), y1: 0, y2: height, ...look });

    picture.setAttribute("height", height + 16);
    picture.replaceChildren(
      ...lanes.map(([name, own], lane) =>
        svg("g", {}, svg("text", { x: 0, y: lane * LANE + 17 }, tools.shortened(name, 11)),
          own.slice(countUntil(own, from), countUntil(own, from + span, "start"))
            .map((roll) => drawRoll(roll, lane * LANE + 4)))),
      ...bells.slice(countUntil(bells, from), countUntil(bells, from + span))
        .map((bell) => upright(bell.time, { class: "bell" })),
      svg("rect", { x: x(time), width: width - x(time), height, fill: "#fff", opacity: 0.55 }),
      upright(time, { stroke: "#1f2430" }),
      label(x(time), height + 13, tools.clock(time)),
      label(width, height + 13, tools.clock(from + span), { "text-anchor": "end" }));
  };
}
