// The controls. The address holds the place, as in #tick=12&as=bo, so that a link can point at it.

const slider = one("#timeline input");
const viewers = [undefined, ...run.viewers];

function addressOf(asked) {
  return `#${new URLSearchParams(Object.entries(asked).filter(([, value]) => value !== undefined))}`;
}

const messageIn = (hash) => (/^#m\d+$/.test(hash) ? Number(hash.slice(2)) : undefined); // the anchor that works with no script

function placeIn(hash) {
  const address = new URLSearchParams(hash.slice(1));
  const whole = (key) => (/^\d+$/.test(address.get(key)) ? Number(address.get(key)) : undefined);
  const as = viewers.find((who) => who === address.get("as"));
  return { tick: Math.min(whole("tick") ?? lastTick, lastTick), as, to: whole("to"), m: whole("m") ?? messageIn(hash) };
}

function show(next) {
  if (next.as !== place.as) {
    opened.clear();
    linkToView(next.as);
  }
  place = next;
  if (place.m !== undefined) opened.add(place.m);
  showChat();
  showGauges();
  slider.value = place.tick;
  one("output").textContent = `${number(place.tick).padStart(number(lastTick).length)} / ${number(lastTick)}`;
}

/** Moves along the timeline without adding to the browser's history. */
function go({ tick }) {
  show({ tick: Math.max(0, Math.min(tick, lastTick)), as: place.as });
  reveal();
  remember();
}

/** Jumps to a place, so that the Back button returns. */
function visit(next, move) {
  remember();
  if (addressOf(next) !== addressOf(place)) history.pushState(null, "", addressOf(next));
  show(next);
  move();
}

function remember() {
  try {
    history.replaceState({ reading: readingPlace() }, "", addressOf(place));
  } catch {} // browsers limit these calls while a slider is dragged
}

function viewAs(index) {
  const reading = readingPlace();
  visit({ tick: place.tick, as: viewers[index] }, () => returnTo(reading));
}

function setTheme(theme) {
  try {
    if (theme) localStorage.setItem("jamroom-theme", theme);
    else theme = localStorage.getItem("jamroom-theme");
  } catch {} // storage may be blocked, and then the choice lasts as long as the page
  if (theme === "light" || theme === "dark") document.documentElement.style.colorScheme = theme;
}

document.onclick = (click) => {
  const link = click.target.closest('a[href^="#"]');
  if (click.target.matches("dialog, .close")) click.target.closest("dialog").close();
  if (click.target.matches(".asked")) showPrompt(Number(click.target.dataset.call));
  if (!link || click.ctrlKey || click.metaKey) return;
  click.preventDefault();
  link.closest("dialog")?.close();
  document.body.classList.remove("panels");
  visit(link.matches(".cited") ? { tick: place.tick, as: place.as, m: Number(link.dataset.seq) } : placeIn(link.hash), reveal);
};
onkeydown = (key) => {
  if (key.altKey || key.metaKey || key.ctrlKey || key.shiftKey || key.target.matches("select, [type=search]")) return;
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key.key];
  const page = innerHeight - topEdge() - one("footer").offsetHeight - 40;
  const scroll = { ArrowUp: -40, ArrowDown: 40, PageUp: -page, PageDown: page }[key.key];
  if (step) go({ tick: place.tick + step });
  else if (scroll && !one("dialog[open]")) scrollBy(0, scroll);
  else return;
  key.preventDefault();
};
onpopstate = ({ state }) => {
  show(placeIn(location.hash));
  if (state) returnTo(state.reading);
  else reveal();
};
seats.forEach((seat, index) => {
  seat.onclick = () => viewAs(index);
  one("#viewer").append(element("option", "", seat.querySelector("b").textContent));
});
one("#viewer").onchange = ({ target }) => viewAs(target.selectedIndex);
one("#back").onclick = () => go({ tick: place.tick - 1 });
one("#step").onclick = () => go({ tick: place.tick + 1 });
one("#panels").onclick = () => document.body.classList.toggle("panels");
for (const button of all("[data-opens]")) button.onclick = () => one(button.dataset.opens).showModal();
for (const button of all(".span")) {
  button.onclick = () => {
    wholeRun = !wholeRun;
    drawGauges();
    showGauges();
  };
}
one("#theme").onclick = () => {
  const chosen = document.documentElement.style.colorScheme;
  setTheme((chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches) ? "light" : "dark");
};
slider.max = lastTick;
slider.oninput = () => go({ tick: slider.valueAsNumber });
one("#timeline .marks").append(...findingMarks());
history.scrollRestoration = "manual";
onpagehide = remember;

document.body.classList.add("live");
setTheme();
prepareChat();
prepareLanes();
prepareTrace();
drawGauges();
show(placeIn(location.hash));
if (history.state) returnTo(history.state.reading);
else if (location.hash) reveal();
