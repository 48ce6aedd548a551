// The play-by-play, latest first. Older lines are added as the reader scrolls to them.
function playByPlay(list, catchUp, replay) {
  const [LINES_AT_ONCE, NEAR_THE_END] = [40, 200];
  const lines = replay.events.flatMap(linesFor).sort((a, b) => a.time - b.time);
  const severalTables = lines.some((line) => line.table > 1);
  const byTable = new Map([[undefined, lines]]);
  let [told, count] = [[], 0];

  // When an onlooker sees an event. The trace has it when it has ended, which may be later.
  function seenAt(event) {
    if (event.event === "roll" && event.counted) return event.rolled;
    return event.event === "fumbled" ? event.time - event.lasts : event.time;
  }

  function linesFor(event) {
    const line = (time, text) => ({ time, text, table: event.table, kind: event.event });
    const own = event.text ? [line(seenAt(event), event.text)] : [];
    // The dice of a roll that does not count may have come down all the same.
    if (event.event === "roll" && !event.counted && event.faces.length) {
      own.unshift(line(event.rolled, `${event.player} rolls ${tools.facesOf(event).join(" ")}`));
    }
    return own;
  }

  function linesOf(table) {
    if (!byTable.has(table)) byTable.set(table, lines.filter((line) => !line.table || line.table === table));
    return byTable.get(table);
  }

  function itemsBefore(last) {
    return told.slice(Math.max(0, last - LINES_AT_ONCE), last).reverse().map((line) => {
      const place = severalTables && line.table ? `table ${line.table}: ` : "";
      const item = tools.html("li", tools.html("time", tools.clock(line.time)), " ", tools.html("span", place + line.text));
      item.dataset.event = line.kind;
      return item;
    });
  }

  list.onscroll = () => {
    if (list.scrollHeight - list.scrollTop - list.clientHeight < NEAR_THE_END) {
      list.append(...itemsBefore(Math.max(0, count - list.children.length)));
    }
  };

  function paint(time, table, jumped) {
    const own = linesOf(table);
    const due = tools.countUntil(own, time);
    // It holds still for a reader who has scrolled back while the game plays on.
    const held = !jumped && list.scrollTop > 0;
    catchUp.hidden = !held || due === count;
    if (held) return;
    if (own !== told || due !== count) {
      [told, count] = [own, due];
      list.replaceChildren(...itemsBefore(count));
    }
    if (jumped) list.scrollTop = 0;
  }

  return { paint, linesOf };
}
