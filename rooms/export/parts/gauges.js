// The gauges: small beside the chat, and wide in the plot.

const MOST_POINTS = 600;
const MOST_BANDS = 200;
let wholeRun = false;

function figures([, recent, whole]) {
  const values = wholeRun ? whole : recent;
  return { shares: values.slice(0, -1), score: values.at(-1) };
}

const bands = run.bands.slice(0, MOST_BANDS).map(([first, name], at) => ({ first, name, end: run.bands[at + 1]?.[0] ?? lastTick }));

function curveOf(index) {
  const stride = Math.ceil(run.moments.length / MOST_POINTS);
  const stretches = [[]];
  for (const moment of run.moments.filter((_, at) => at % stride === 0)) {
    const share = figures(moment).shares[index];
    if (share === null) stretches.push([]);
    else stretches.at(-1).push([moment[0], 100 - share]);
  }
  return stretches.filter((points) => points.length);
}

function seekOnClick(element) {
  element.onclick = ({ clientX }) => {
    const { left, width } = element.getBoundingClientRect();
    go({ tick: Math.round(((clientX - left) / width) * lastTick) });
  };
}

function gauge([name, meaning, hot], index) {
  const drawn = curveOf(index);
  const curve = drawn.map((points) => `M${points.join("L")}`).join("");
  const area = drawn.map((points) => `M${points[0][0]},100L${points.join("L")}V100Z`).join("");
  const shaded = bands.filter((_, at) => at % 2).map(({ first, end }) => `M${first},0H${end}V100H${first}Z`).join("");
  const element = made("div", hot ? "gauge hot" : "gauge");
  element.innerHTML = `<span>${name}</span><b></b>
    <svg viewBox="0 0 ${lastTick || 1} 100" preserveAspectRatio="none" aria-hidden="true">
    <path class="band" d="${shaded}"/><path class="area" d="${area}"/><path class="curve" d="${curve}"/><line y2="100"/></svg>`;
  element.title = meaning;
  element.hidden = !drawn.length;
  element.dataset.index = index;
  seekOnClick(element.querySelector("svg"));
  return element;
}

function bandNames() {
  const names = bands.map(({ first, end, name }) => {
    const label = made("span", "", name);
    Object.assign(label.style, { left: percent(first), width: percent(end - first) });
    return label;
  });
  return made("div", "names", "", ...names);
}

function findingMarks() {
  return all(".finding").map((finding) => {
    const mark = Object.assign(made("a", "mark", "◆"), { href: finding.hash, title: finding.querySelector("p").textContent });
    mark.style.left = percent(tickOf(finding));
    return mark;
  });
}

function drawGauges() {
  const axis = made("div", "axis dim", "", made("span", "", "tick 0"), made("span", "", number(lastTick)));
  one("#gauges").replaceChildren(...run.gauges.map(gauge), made("p", "dim"));
  one("#plot .body").replaceChildren(made("div", "marks", "", ...findingMarks()), bandNames(), ...run.gauges.map(gauge), axis);
  for (const button of all(".span")) button.textContent = wholeRun ? "whole run" : "recent";
}

function showGauges() {
  const { shares, score } = figures(latest(run.moments, place.tick));
  for (const element of all(".gauge")) {
    const share = shares[element.dataset.index];
    element.querySelector("b").textContent = share === null ? "no signal" : (share / 100).toFixed(2);
    for (const end of ["x1", "x2"]) element.querySelector("line").setAttribute(end, place.tick);
  }
  one("#gauges > p").textContent = score === null ? "" : `score ${score > 0 ? "+" : ""}${number(score)}`;
}

