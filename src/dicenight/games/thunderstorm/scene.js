// The dice as they dwindle, and each player's house, drawn line by line until lightning strikes.
function scene(stage, replay, tools) {
  const { svg, label, latest } = tools;
  const [WIDTH, HEIGHT, DICE_HEIGHT, DICE_STEP] = [120, 160, 50, 44];
  // The floor, two walls, the ceiling and two halves of the roof, in the order of drawing.
  const STROKES = ["M25 112H95", "M25 112V62", "M95 112V62", "M25 62H95", "M25 62L60 26", "M60 26L95 62"];
  const BOLT = "M72 2L42 56H60L46 106L84 42H65L86 2Z";
  const [{ players, dice, house_lines: houseLines }] = replay.events;
  const eventsOf = (...kinds) => replay.events.filter((event) => kinds.includes(event.event));
  const rolls = eventsOf("roll");
  const outcomes = eventsOf("passed", "struck");
  const passes = tools.grouped(eventsOf("passed"), (event) => event.player);
  const fates = new Map(eventsOf("struck", "won").map((event) => [event.player, event]));
  const heading = tools.html("h3");
  const picture = svg("svg", { role: "img", "aria-label": "The dice and the houses" });
  stage.append(heading, picture);

  function drawHouse(name, time, phase) {
    const lines = latest(passes.get(name) ?? [], time)?.lines ?? 0;
    const fate = fates.get(name).time <= time ? fates.get(name) : null;
    const struck = fate?.event === "struck";
    const built = houseLines ? (lines / houseLines) * STROKES.length : STROKES.length;
    const pen = { fill: "none", "stroke-width": 3.5, "stroke-linecap": "round", pathLength: 1 };
    const state = struck ? `out, place ${fate.place}` : fate ? "the winner" : `${lines} of ${houseLines} lines`;
    return [
      svg("title", {}, name),
      phase && svg("rect", { class: phase, x: 4, y: 14, width: WIDTH - 8, height: HEIGHT - 16, rx: 12, opacity: 0.25 }),
      ...STROKES.map((d) => svg("path", { d, ...pen, stroke: "#e9ebf0" })),
      ...STROKES.map((d, at) => built > at &&
        svg("path", { d, ...pen, stroke: struck ? "#7b8190" : "#0072b2", "stroke-dasharray": `${built - at} 9` })),
      struck && svg("path", { class: "lightning", d: BOLT, fill: "#f0e442", stroke: "#d55e00", "stroke-width": 2 }),
      label(60, 133, tools.shortened(name, 14), { "font-weight": 600 }),
      label(60, 149, state),
    ];
  }

  return (time) => {
    const roll = latest(rolls, time, "start");
    const phase = tools.phaseOf(roll, time);
    const columns = Math.max(3, Math.min(players.length, Math.floor(stage.clientWidth / WIDTH)));
    const width = columns * WIDTH;
    const step = Math.min(DICE_STEP, width / dice);
    const thrown = roll.faces.map((face, at) => {
      const shown = time >= roll.rolled ? face : undefined;
      const hop = phase === "roll" ? 4 * Math.sin(14 * time + 2 * at) : 0;
      return tools.die(width / 2 + (at - (dice - 1) / 2) * step, DICE_HEIGHT / 2 + hop, 0.82 * step, shown, shown === 1);
    });
    const setAside = Array.from({ length: dice - thrown.length }, (_, at) =>
      svg("g", { opacity: 0.2 }, tools.die(width / 2 + ((dice - 1) / 2 - at) * step, DICE_HEIGHT / 2, 0.82 * step, 1)));
    const houses = players.map((name, seat) =>
      svg("g", { class: "house", transform: `translate(${(seat % columns) * WIDTH} ${DICE_HEIGHT + Math.floor(seat / columns) * HEIGHT})` },
        drawHouse(name, time, name === roll.player && phase)));

    const turn = Math.min(rolls.length, tools.countUntil(outcomes, time) + 1);
    heading.textContent = phase ? `Turn ${turn}: ${roll.player} ${phase}s` : `The game is over after ${turn} turns`;
    picture.setAttribute("viewBox", `0 0 ${width} ${DICE_HEIGHT + Math.ceil(players.length / columns) * HEIGHT}`);
    picture.style.maxWidth = `${width * 1.3}px`;
    picture.replaceChildren(...thrown, ...setAside, ...houses);
  };
}
