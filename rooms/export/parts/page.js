"use strict";
// The address holds the tick and the viewer, as in #tick=12&as=bo, so that a link can point at either.

const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const run = JSON.parse(one("#run").textContent);
const lastTick = run.moments.at(-1)[0];
const rows = all("#chat > *");
const messages = all("#chat > article");
const seats = all(".seat");
const slider = one("#timeline input");
const MOST_LAID_OUT = 1000;
const MOST_POINTS = 600;

let tick = lastTick;
let viewer;
let wholeRun = false;

const tickOf = (element) => Number(element.dataset.tick);
const number = (value) => value.toLocaleString("en");

function made(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function latestRequest() {
  return new Map(run.requests).get(viewer)?.findLast((each) => each.tick <= tick);
}

/** Why each of the first `count` messages is hidden from the viewer; "" if it is not. */
function causes(sight, count) {
  const request = latestRequest();
  if (request) {
    const found = Array(count).fill("");
    for (const [start, end, cause] of request.unsent) found.fill(start in request.cut && end === start + 1 ? "" : cause, start, end);
    return found;
  }
  const [, open, veiled, since] = sight.views.find(([who]) => who === viewer) ?? [];
  const found = run.envelope.slice(0, count).map((envelope, seq) => run.causes[seq < since ? open : veiled]?.[envelope] ?? "");
  for (let seq = count - 1, seen = 0; sight.window && seq >= 0; seq--) {
    if (!found[seq] && ++seen > sight.window) found[seq] = "window";
  }
  return found;
}

function gap(hidden) {
  const total = [...hidden.values()].reduce((a, b) => a + b);
  const each = [...hidden].map(([cause, count]) => (hidden.size > 1 ? `${number(count)} ${cause}` : cause));
  return made("p", "gap", `${number(total)} hidden: ${each.join(", ")}`);
}

function showChat() {
  const viewing = viewer !== undefined;
  const sight = run.sights.findLast((each) => each.tick <= tick) ?? run.sights[0];
  const count = messages.findLastIndex((message) => tickOf(message) <= tick) + 1;
  const hiddenBy = viewing ? causes(sight, count) : [];
  const cut = latestRequest()?.cut ?? {};
  const hidden = new Map();
  all(".gap").forEach((line) => line.remove());
  for (const row of rows) row.classList.toggle("later", tickOf(row) > tick);
  messages.forEach((message, seq) => {
    const cause = hiddenBy[seq];
    message.hidden = viewing && (cause !== "" || seq in cut);
    if (seq in cut) message.after(made("p", "gap", `${run.authors[run.author[seq]]}: ${cut[seq]}`));
    message.classList.toggle("now", tickOf(message) === tick);
    message.classList.toggle("mine", run.authors[run.author[seq]] === viewer);
    if (cause) hidden.set(cause, (hidden.get(cause) ?? 0) + 1);
    if (hidden.size && !hiddenBy[seq + 1]) {
      message.after(gap(hidden));
      hidden.clear();
    }
  });
  document.body.classList.toggle("viewing", viewing);
  for (const seat of seats) seat.setAttribute("aria-pressed", seat.dataset.who === viewer);
  one("#stop").hidden = viewing && tick < lastTick;
  one("#view").hidden = !viewing;
  one("#view b").textContent = `As ${viewer} sees it after tick ${number(tick)}`;
  one("#view span").textContent = `${number(hiddenBy.filter((cause) => !cause).length)} of ${number(count)} messages`;
  one("#brief").textContent = new Map(sight.briefs).get(viewer) ?? "";
}

function figures([, recent, whole]) {
  const values = wholeRun ? whole : recent;
  return { shares: values.slice(0, -1), score: values.at(-1) };
}

function drawGauges() {
  const stride = Math.ceil(run.moments.length / MOST_POINTS);
  const sampled = run.moments.filter((_, index) => index % stride === 0);
  const gauges = run.gauges.map(([name, meaning, hot], index) => {
    const stretches = [[]];
    for (const moment of sampled) {
      const share = figures(moment).shares[index];
      if (share === null) stretches.push([]);
      else stretches.at(-1).push([moment[0], 100 - share]);
    }
    const drawn = stretches.filter((points) => points.length);
    const curve = drawn.map((points) => `M${points.join("L")}`).join("");
    const area = drawn.map((points) => `M${points[0][0]},100L${points.join("L")}V100Z`).join("");
    const gauge = made("div", hot ? "gauge hot" : "gauge");
    gauge.innerHTML = `<span>${name}</span><b></b>
      <svg viewBox="0 0 ${lastTick || 1} 100" preserveAspectRatio="none" aria-hidden="true">
      <path class="area" d="${area}"/><path class="curve" d="${curve}"/><line y2="100"/></svg>`;
    gauge.title = meaning;
    gauge.hidden = !drawn.length;
    gauge.onclick = ({ clientX }) => {
      const { left, width } = gauge.getBoundingClientRect();
      go(Math.round(((clientX - left) / width) * lastTick));
    };
    return gauge;
  });
  one("#gauges").replaceChildren(...gauges, made("p", "dim"));
  one("#span").textContent = wholeRun ? "whole run" : "recent";
}

function showGauges() {
  const { shares, score } = figures(run.moments.findLast(([at]) => at <= tick) ?? run.moments[0]);
  all(".gauge").forEach((gauge, index) => {
    gauge.querySelector("b").textContent = shares[index] === null ? "no signal" : (shares[index] / 100).toFixed(2);
    for (const end of ["x1", "x2"]) gauge.querySelector("line").setAttribute(end, tick);
  });
  one("#gauges > p").textContent = score === null ? "" : `score ${score > 0 ? "+" : ""}${number(score)}`;
  slider.value = tick;
  one("output").textContent = `tick ${number(tick).padStart(number(lastTick).length)} / ${number(lastTick)}`;
}

function followAddress(moved) {
  if (/^#m\d+$/.test(location.hash)) return; // a citation, which the browser scrolls to by itself
  const address = new URLSearchParams(location.hash.slice(1));
  const asked = parseInt(address.get("tick"), 10);
  tick = Math.max(0, Math.min(Number.isNaN(asked) ? lastTick : asked, lastTick));
  viewer = seats.find((seat) => seat.dataset.who === address.get("as"))?.dataset.who;
  showChat();
  showGauges();
  if (!moved) return;
  const reveal = () => messages.findLast((m) => !m.hidden && tickOf(m) <= tick)?.scrollIntoView({ block: "center" });
  reveal();
  setTimeout(reveal, 50); // on a long page, heights are guesses until the messages around it have been drawn
}

function go(toTick, toViewer = viewer) {
  const address = new URLSearchParams({ tick: Math.max(0, Math.min(toTick, lastTick)) });
  if (toViewer != null) address.set("as", toViewer);
  location.replace(`#${address}`);
}

for (const seat of seats) seat.onclick = () => go(tick, seat.dataset.who ?? null);
for (const message of all(".long")) {
  const button = message.appendChild(made("button", "unfold", "Show all"));
  button.onclick = () => (button.textContent = message.classList.toggle("open") ? "Fold" : "Show all");
}
for (const finding of all(".finding")) {
  const mark = Object.assign(made("a", "", "◆"), { href: finding.hash, title: finding.querySelector("p").textContent });
  mark.style.left = `calc(8px + (100% - 16px) * ${tickOf(finding) / (lastTick || 1)})`;
  one("#timeline").append(mark);
}
one("#chat").onclick = (click) => {
  if (!click.target.matches(".tick")) return;
  click.preventDefault();
  go(tickOf(click.target.parentElement));
};
one("#back").onclick = () => go(tick - 1);
one("#step").onclick = () => go(tick + 1);
one("#span").onclick = () => {
  wholeRun = !wholeRun;
  drawGauges();
  showGauges();
};
one("#theme").onclick = () => {
  const style = document.documentElement.style;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
};
slider.max = lastTick;
slider.oninput = () => go(slider.valueAsNumber);
onkeydown = ({ key, target, altKey, metaKey }) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (by && target !== slider && !altKey && !metaKey) go(tick + by);
};
onhashchange = () => followAddress(true);

document.body.classList.add("live");
document.body.classList.toggle("many", messages.length > MOST_LAID_OUT);
drawGauges();
showChat();
showGauges();
followAddress(location.hash !== "");
