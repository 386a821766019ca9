// What a call was sent, with the lines that are new since the same agent's last.

const placesIn = (call) => (call?.runs ?? []).flatMap(([first, end]) => Array.from({ length: end - first }, (_, at) => first + at));

function showPrompt(tick, seat) {
  const own = run.calls.filter((call) => shown(call.seat) === seat);
  const at = own.findLastIndex((call) => call.tick === tick);
  const before = new Set(placesIn(own[at - 1]));
  const lines = placesIn(own[at]).map((line) => {
    const [role, text] = run.lines[line];
    return made("div", at && !before.has(line) ? "sent new" : "sent", "", made("b", "", role), made("p", "", text));
  });
  const key = at ? ` Lines that are new since tick ${number(own[at - 1].tick)} are marked.` : "";
  one("#prompt h2 span").textContent = `What ${seat} was sent at tick ${number(tick)}`;
  one("#prompt .body").replaceChildren(made("p", "dim", own[at].about), made("p", "dim", key), ...lines);
  one("#prompt").showModal();
}

