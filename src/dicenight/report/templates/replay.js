// The controls. All that is drawn depends on the time alone, so scrubbing needs no history.
(() => {
  const byId = (id) => document.getElementById(id);
  const replay = JSON.parse(byId("replay").textContent);
  const [play, nextBell, scrubber] = ["play", "next-bell", "scrubber"].map(byId);
  const end = Math.ceil((replay.events.at(-1)?.time ?? 0) * 10) / 10;
  const bells = replay.events.filter((event) => event.event === "bell_rung");
  const told = replay.events.filter((event) => event.text);
  const severalTables = told.some((event) => event.table > 1);
  let time = 0;
  let lastFrame = null;

  function commentary(now) {
    const count = tools.countUntil(told, now);
    const lines = told.slice(Math.max(0, count - 7), count).reverse().map((event) => {
      const place = severalTables && event.table ? `table ${event.table}: ` : "";
      return tools.html("li", `${tools.clock(event.time)} ${place}${event.text}`);
    });
    byId("commentary").replaceChildren(...lines);
  }

  const painters = [commentary, timeline(byId("timeline"), replay)];
  if (typeof scene === "function") painters.push(scene(byId("scene"), replay, tools));

  function show(moment) {
    time = Math.min(end, Math.max(0, moment));
    scrubber.value = time;
    byId("clock").value = `${tools.clock(time)} of ${tools.clock(end)}`;
    for (const paint of painters) paint(time);
  }

  function setPlaying(playing) {
    play.textContent = playing ? "Pause" : "Play";
    lastFrame = playing ? performance.now() : null;
    if (playing) requestAnimationFrame(advance);
  }

  function advance() {
    if (lastFrame === null) return;
    show(time + (Math.min(performance.now() - lastFrame, 250) / 1000) * byId("speed").value);
    setPlaying(time < end);
  }

  play.onclick = () => {
    if (time >= end) show(0);
    setPlaying(lastFrame === null);
  };
  nextBell.hidden = !bells.length;
  nextBell.onclick = () => show((bells[tools.countUntil(bells, time)] ?? bells[0]).time);
  scrubber.max = end;
  scrubber.oninput = () => show(Number(scrubber.value));
  window.onresize = () => show(time);
  show(0);
})();
