// The room: each table with its players, dice and totals, and the scorecards so far.
function scene(stage, replay, tools) {
  const { element, html, latest, redraw } = tools;
  // Clockwise, which is to the left, by the number of players at a table.
  const PLACES = { 2: ["west", "east"], 3: ["north", "east", "west"], 4: ["north", "east", "south", "west"] };
  const CALLS = { bunco: "Bunco!", mini_bunco: "Mini bunco!", wipe_out: "Wipe-out!" };
  const CALL_SECONDS = 6;
  const together = new Intl.ListFormat("en-GB");
  const tableName = (number) => (number === 1 ? "Table 1 (head)" : `Table ${number}`);

  const rolls = tools.grouped(tools.rollsOf(replay), (roll) => roll.table);
  const diceCount = replay.events.find((event) => event.faces?.length)?.faces.length ?? 3;
  const rounds = [];
  // By their order in the trace: without a changeover, a round ends at the instant the next begins.
  for (const event of replay.events) {
    if (event.event === "round_started") rounds.push({ ...event, bells: [], events: event.tables.map(() => []) });
    else if (event.event === "bell_rung") rounds.at(-1).bells.push(event);
    else if (event.event === "break_started") rounds.at(-1).pause = event;
    else if (event.table && event.event !== "roll") rounds.at(-1).events[event.table - 1].push(event);
  }
  rounds.forEach((round, at) => {
    [round.previous, round.next] = [rounds[at - 1], rounds[at + 1]];
    round.places = new Map(round.tables.flatMap((names, table) =>
      names.map((name, seat) => [name, { table: table + 1, place: PLACES[names.length][seat] }])));
  });

  const [heading, news] = [html("h3"), element("p", "news")];
  const tables = rounds[0].tables.map((_, at) => {
    const [title, felt] = [html("h4"), element("div", "felt")];
    const seats = Object.fromEntries(PLACES[4].map((place) => [place, element("div", `seat ${place}`)]));
    return { number: at + 1, title, felt, seats, node: element("div", "table", title, felt, Object.values(seats)) };
  });
  stage.append(heading, news, tools.scroller("The tables", element("div", "room", tables.map((table) => table.node))));
  const slotAt = ({ table, place }) => tables[table - 1].seats[place];

  function stateOf(round, number, time) {
    const last = (kind) => round.events[number - 1].findLast((event) => event.event === kind && event.time <= time);
    const hand = tools.hand(rolls.get(number) ?? [], time);
    // The dice of the round before have been cleared away.
    const lying = latest(rolls.get(number) ?? [], hand.phase === "grab" ? hand.roll.start : time, "rolled");
    if (!(lying?.start >= round.time)) hand.faces = [];
    const [score, late, finish] = ["scored", "timed_out", "table_finished"].map(last);
    const recent = (event) => time - event?.time < CALL_SECONDS;
    const call = recent(score) && CALLS[score.kind];
    const mishaps = new Map();
    if (recent(score) && score.kind === "miscount") mishaps.set(score.player, "overlooked a hit");
    if (recent(late)) mishaps.set(late.player, "out of time");
    const cutOff = hand.roll && !hand.roll.counted && !hand.roll.timed_out;
    const stageOfPlay = finish ? (cutOff ? "cut off by the bell" : "finished") : last("play_off_started") && "play-off";
    const totals = (finish ?? score)?.totals ?? Array(round.sides).fill(0);
    return { hand, finish, totals, mishaps, note: call || stageOfPlay || "" };
  }

  function drawTable(round, { number, title, felt, node, seats }, { hand, finish, totals, mishaps, note }, ringers, changing) {
    const names = round.tables[number - 1];
    node.classList.toggle("rang", names.some((name) => ringers.includes(name)));
    redraw(title, number, () => (tables.length > 1 ? tableName(number) : ""));
    redraw(felt, [hand.faces, hand.phase, totals, note, round.target], () => [
      tools.dice(hand, diceCount, round.target),
      element("div", "totals", totals.map((total, side) => element("b", `side-${side}`, total))),
      element("span", "state", note)]);
    for (const [place, slot] of Object.entries(seats)) {
      const seat = PLACES[names.length].indexOf(place);
      const name = names[seat];
      const holds = hand.phase && hand.roll.player === name;
      const honours = [ringers.includes(name) && "rang the bell", finish?.winners.includes(name) && "won"].filter(Boolean);
      const goal = changing && round.next.places.get(name)?.table;
      const [state, look] = [
        [holds && hand.doing, `active ${hand.phase}`],
        [goal && goal !== number && `to table ${goal}`, ""],
        [honours.join(", "), ringers.includes(name) ? "honoured" : ""],
        [mishaps.get(name), "unlucky"],
      ].find(([text]) => text) ?? ["", ""];
      redraw(slot, [name, state, look], () => seat >= 0 &&
        element("div", `player side-${seat % totals.length} ${look}`, element("span", "name", name), element("span", "state", state)));
    }
  }

  // `share` is how far the players have walked to their seats in the next round.
  function walk(round, share) {
    const centre = (slot) => {
      const box = slot.getBoundingClientRect();
      return [box.x + box.width / 2, box.y + box.height / 2];
    };
    const moves = [...round.places].map(([name, place]) => {
      if (!share) return [slotAt(place), ""];
      const [from, to] = [place, round.next.places.get(name)].map(slotAt).map(centre);
      return [slotAt(place), to.map((end, axis) => `${share * (end - from[axis])}px`).join(" ")];
    });
    for (const [slot, move] of moves) slot.style.setProperty("--walked", move);
    stage.classList.toggle("walking", share > 0);
  }

  function bellNews(round, time) {
    const before = round.previous;
    const rungIn = (of) => of?.bells.filter((bell) => bell.time <= time) ?? [];
    const who = (bells) => together.format(bells.map((bell) => bell.player ?? "The timer"));
    const bells = rungIn(round);
    if (!bells.length) return rungIn(before).length ? `${who(rungIn(before))} rang the bell in round ${before.round}.` : "";
    const where = tables.length > 1 && bells.length === 1 && bells[0].table;
    return `${who(bells)} rang the bell${where ? ` at table ${where}` : ""}.`;
  }

  const ending = replay.events.findLast((event) => event.event === "night_ended");
  const cards = scorecards(rounds, Object.keys(replay.players), tools);

  function draw(time, chosen) {
    const round = latest(rounds, time) ?? rounds[0];
    const { next } = round;
    const ringers = round.bells.filter((bell) => bell.time <= time).map((bell) => bell.player);
    const states = tables.map(({ number }) => stateOf(round, number, time));
    const ended = Math.max(...states.map(({ finish }) => finish?.time ?? Infinity));
    const rested = round.pause ? round.pause.time + round.pause.lasts : ended;
    const changing = next && time > rested;
    tables.forEach((table, at) => {
      table.node.hidden = Boolean(chosen) && chosen !== table.number;
      drawTable(round, table, states[at], ringers, changing);
    });
    walk(round, changing && !chosen ? Math.min(1, Math.max(0, (2 * (time - rested)) / (next.time - rested) - 0.5)) : 0);

    let doing = `the target is ${round.target}`;
    if (changing) doing = next.tables.join() === round.tables.join() ? "between rounds" : `changing ${tables.length > 1 ? "tables" : "seats"}`;
    else if (round.pause && time >= ended) doing = `a break, until ${tools.clock(rested)}`;
    else if (!next && time >= ended) doing = "the night is over";
    const title = `Round ${round.round} of ${rounds.length}: ${doing}`;
    const told = time >= ending?.time ? `${ending.text}.` : bellNews(round, time);
    redraw(heading, title, () => title);
    redraw(news, told, () => told);
    news.classList.toggle("fresh", ringers.length > 0);
    cards.fill(time);
  }

  return Object.assign(draw, { panel: cards.panel });
}

// Each player's wins and points from the tables that have finished, the leader first.
function scorecards(rounds, names, { element, html, countUntil, redraw, scroller }) {
  const byName = new Intl.Collator("en", { numeric: true }).compare;
  const results = rounds.flatMap((round) => round.events.flat()
    .filter((event) => event.event === "table_finished")
    .map((finish) => ({ ...finish, seated: round.tables[finish.table - 1] })))
    .sort((a, b) => a.time - b.time);
  const body = html("tbody");
  const header = html("tr", ["player", "rounds won", "points"].map((text) => Object.assign(html("th", text), { scope: "col" })));
  const panel = html("section", html("h3", "Scorecards so far"), scroller("Scorecards", html("table", html("thead", header), body)));
  panel.id = "scorecards";

  function rows(count) {
    const cards = new Map(names.map((name) => [name, { name, wins: 0, points: 0 }]));
    for (const { seated, winners, totals } of results.slice(0, count)) {
      seated.forEach((name, seat) => {
        if (winners.includes(name)) cards.get(name).wins += 1;
        cards.get(name).points += totals[seat % totals.length];
      });
    }
    return [...cards.values()]
      .sort((a, b) => b.wins - a.wins || b.points - a.points || byName(a.name, b.name))
      .map(({ name, wins, points }) =>
        html("tr", Object.assign(element("th", "", name), { scope: "row" }), html("td", wins), html("td", points)));
  }

  return { panel, fill: (time) => redraw(body, countUntil(results, time), () => rows(countUntil(results, time))) };
}
