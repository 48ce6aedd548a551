// The scene of a game that has none: a card for each player, with what she does, holds and has.
function playerCards(stage, replay) {
  const { element, latest, redraw } = tools;
  const byPlayer = (events) => tools.grouped(events, (event) => event.player);
  const [rolls, activities] = [tools.rollsOf(replay), tools.eventsOf(replay, "acted")].map(byPlayer);
  const [bells, wins] = ["bell_rung", "won"].map((kind) => tools.eventsOf(replay, kind));
  const things = [...tools.grouped(tools.eventsOf(replay, "changed_hands").filter((event) => !event.is_turn), (event) => event.thing)];
  const standings = tools.eventsOf(replay, "stands").map((event) => ({ ...event, text: event.standing }));
  const news = byPlayer(standings.length ? standings : replay.events.flatMap(newsIn));
  const together = new Intl.ListFormat("en-GB");

  // An event that names nobody is about the player whose roll it follows at once.
  function newsIn(event, at, events) {
    if (["roll", "bell_rung", "won", "fumbled"].includes(event.event)) return [];
    const previous = events[at - 1];
    const roller = previous?.event === "roll" && previous.time === event.time && previous.counted ? previous.player : null;
    const [player, text] = [event.player ?? roller, event.standing ?? event.text];
    if (!player || !text) return [];
    return [{ time: event.time, player, text: text.startsWith(`${player} `) ? text.slice(player.length + 1) : text }];
  }

  // Who did it last. Several may, at the same instant.
  function lastToDo(events, time) {
    const moment = latest(events, time)?.time;
    return events.filter((event) => event.time === moment).map((event) => event.player);
  }

  const heading = tools.html("h3");
  const cards = Object.keys(replay.players).map((name) => ({ name, own: rolls.get(name) ?? [], node: element("div", "card") }));
  stage.append(heading, tools.scroller("The players", element("div", "cards", cards.map((card) => card.node))));

  function headline(ringers, winners, busy) {
    const rung = ringers.length && `${together.format(ringers.map((name) => name ?? "The timer"))} rang the bell`;
    const won = winners.length && `${together.format(winners)} won`;
    const deeds = busy.map(({ name, hand, activity }) => (activity ? `${name}: ${activity}` : `${name} ${hand.doing}`));
    if (busy.length > 2 && !won) return `${busy.length} players are ${busy.some((one) => one.activity) ? "busy" : "rolling"}`;
    if (busy.length && !won) return deeds.join(". ");
    return [rung, won].filter(Boolean).join(". ") || "Nobody is rolling";
  }

  function doings(card, time) {
    const last = latest(activities.get(card.name) ?? [], time, "start");
    return { ...card, hand: tools.hand(card.own, time), activity: time < last?.time && last.activity };
  }

  return (time, table) => {
    const [ringers, winners] = [lastToDo(bells, time), lastToDo(wins, time)];
    const players = cards.map((card) => doings(card, time));
    for (const { name, own, node, hand, activity } of players) {
      const roll = hand.roll ?? own[0];
      const honour = winners.includes(name) ? "the winner" : ringers.includes(name) && "rang the bell";
      const lost = hand.roll && !roll.counted && (roll.timed_out ? "out of time" : roll.interrupted ? "cut off" : "cut off by the bell");
      const state = activity || hand.doing || honour || lost || "";
      const standing = latest(news.get(name) ?? [], time)?.text;
      const held = things.filter(([, changes]) => latest(changes, time)?.player === name).map(([thing]) => thing);
      const thrown = roll?.faces.length ? roll : own.findLast((one) => one.start <= time && one.faces.length);
      const phase = activity ? "activity" : hand.phase;
      node.hidden = Boolean(table) && roll?.table !== table;
      node.className = `card ${phase ? `active ${phase}` : honour ? "honoured" : ""}`;
      redraw(node, [hand.faces, phase, state, standing, held], () => [
        element("b", "name", name), element("span", "state", state),
        tools.dice(hand, thrown?.faces.length ?? 0), element("span", "standing", standing),
        things.length && element("span", "held", held.length > 0 && `has ${together.format(held)}`)]);
    }
    const text = headline(ringers, winners, players.filter(({ hand, activity }) => hand.phase || activity));
    redraw(heading, text, () => text);
  };
}
