// The room: each table with its players, dice and totals, and the scorecards so far.
function scene(stage, replay, tools) {
  const { svg, html, label, latest } = tools;
  const [WIDTH, HEIGHT] = [360, 240];
  // Clockwise, which is to the left, from the top.
  const SEATS = [[170, 46], [290, 128], [170, 210], [50, 128]];
  const SIDE_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7"];
  const eventsOf = (kind) => replay.events.filter((event) => event.event === kind);
  const atTables = (kind) => tools.grouped(eventsOf(kind), (event) => event.table);
  const rounds = eventsOf("round_started");
  const [rolls, scores, bells, playOffs, finishes] =
    ["roll", "scored", "bell_rung", "play_off_started", "table_finished"].map(atTables);
  const count = eventsOf("roll").find((roll) => roll.counted).faces.length;

  const heading = html("h3");
  const room = svg("svg", { role: "img", "aria-label": "The tables" });
  const cards = html("tbody");
  const header = html("tr", ["player", "wins", "points"].map((name) => html("th", name)));
  const sheet = html("details", html("summary", "Scorecards so far"), html("table", html("thead", header), cards));
  sheet.id = "scorecards";
  stage.append(heading, room, sheet);

  function drawTable(number, round, time) {
    const now = (events, key) => {
      const own = events.get(number) ?? [];
      const event = latest(own, time, key);
      return event && event.time > round.time ? event : null;
    };
    const [roll, score, finish] = [now(rolls, "start"), now(scores), now(finishes)];
    const phase = tools.phaseOf(roll, time);
    const faces = roll && time >= roll.rolled ? roll.faces : [];
    const dice = Array.from({ length: count }, (_, at) => {
      const step = Math.min(32, 124 / count);
      const hop = phase === "roll" ? 4 * Math.sin(14 * time + 2 * at) : 0;
      return tools.die(170 + (at - (count - 1) / 2) * step, 104 + hop, step - 4, faces[at], faces[at] === round.target);
    });
    const totals = (score?.totals ?? Array(round.sides).fill(0)).map((total, side) =>
      label(170 + (side - (round.sides - 1) / 2) * (round.sides > 2 ? 30 : 52), 150, total,
        { style: `fill: ${SIDE_COLOURS[side]}; font-size: 21px; font-weight: 700` }));
    const call = { bunco: "Bunco!", mini_bunco: "Mini bunco!", wipe_out: "Wipe-out!" }[score?.kind];
    const state = finish ? (roll && !roll.counted ? "cut off by the bell" : "finished") : now(playOffs) ? "play-off" : "";
    const rang = now(bells);
    const parts = [
      label(170, 18, `${number === 1 ? "Head table" : `Table ${number}`}${rang ? " rang the bell" : ""}`,
        { "font-weight": 600, style: rang ? "fill: #d55e00" : "" }),
      svg("rect", { x: 102, y: 70, width: 136, height: 116, rx: 16, fill: "#f4f6fa", stroke: rang ? "#d55e00" : "#dfe2e9", "stroke-width": 2 }),
      dice, totals,
      label(170, 174, [time - score?.time < 6 && call, state].find(Boolean) ?? ""),
    ];
    return { parts: parts.flat(), holder: phase && roll.player, phase, finish };
  }

  function drawPlayer(name, [x, y], colour, table) {
    const holds = table.holder === name;
    const won = table.finish?.winners.includes(name);
    const box = { x: -48, y: -16, width: 96, height: 32, rx: 16 };
    return svg("g", { class: "player", transform: `translate(${x} ${y})` }, svg("title", {}, name),
      svg("rect", { ...box, fill: "#fff", stroke: colour, "stroke-width": 2 }),
      holds && svg("rect", { ...box, class: table.phase, opacity: 0.55 }),
      label(0, holds || won ? -1 : 4, tools.shortened(name, 11)),
      (holds || won) && label(0, 11, won ? "won" : `${table.phase}s`, { style: "font-size: 10px" }));
  }

  function fillCards(played, time) {
    const totals = new Map(Object.keys(replay.players).map((name) => [name, [0, 0]]));
    for (const [number, own] of finishes) {
      own.slice(0, Math.min(played, tools.countUntil(own, time))).forEach((finish, round) => {
        rounds[round].tables[number - 1].forEach((name, seat) => {
          totals.get(name)[0] += finish.winners.includes(name);
          totals.get(name)[1] += finish.totals[seat % rounds[round].sides];
        });
      });
    }
    cards.replaceChildren(...[...totals].map(([name, own]) => html("tr", html("th", name), own.map((total) => html("td", total)))));
  }

  return (time) => {
    const played = tools.countUntil(rounds, time);
    const [round, next] = [rounds[played - 1], rounds[played]];
    const columns = Math.max(1, Math.min(round.tables.length, Math.floor(stage.clientWidth / 330)));
    const corner = (table) => [(table % columns) * WIDTH, Math.floor(table / columns) * HEIGHT];
    const placesIn = ({ tables }) => new Map(tables.flatMap((names, table) =>
      names.map((name, seat) => [name, SEATS[seat].map((offset, axis) => offset + corner(table)[axis])])));
    const tables = round.tables.map((_, at) => drawTable(at + 1, round, time));
    const ended = Math.max(...tables.map((table) => table.finish?.time ?? Infinity));
    const changing = next && time > ended;
    const moved = changing ? Math.min(1, Math.max(0, (2 * (time - ended)) / (next.time - ended) - 0.5)) : 0;
    const [here, there] = [placesIn(round), placesIn(next ?? round)];
    const players = round.tables.flatMap((names, table) => names.map((name, seat) => {
      const place = here.get(name).map((from, axis) => from + moved * (there.get(name)[axis] - from));
      return drawPlayer(name, place, moved ? "#7b8190" : SIDE_COLOURS[seat % round.sides], tables[table]);
    }));

    heading.textContent = `Round ${round.round} of ${rounds.length}: ${changing ? "changing tables" : `the target is ${round.target}`}`;
    room.setAttribute("viewBox", `-10 0 ${columns * WIDTH} ${Math.ceil(tables.length / columns) * HEIGHT}`);
    room.style.maxWidth = `${columns * WIDTH * 1.25}px`;
    room.replaceChildren(...tables.map((table, at) => svg("g", { transform: `translate(${corner(at)})` }, table.parts)), ...players);
    fillCards(played, time);
  };
}
