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

function seekOnClick(node) {
  node.onclick = ({ clientX }) => {
    const { left, width } = node.getBoundingClientRect();
    go({ tick: Math.round(((clientX - left) / width) * lastTick) });
  };
}

function gauge([name, meaning, hot], index) {
  const drawn = curveOf(index);
  const curve = drawn.map((points) => `M${points.join("L")}`).join("");
  const area = drawn.map((points) => `M${points[0][0]},100L${points.join("L")}V100Z`).join("");
  const shaded = bands.filter((_, at) => at % 2).map(({ first, end }) => `M${first},0H${end}V100H${first}Z`).join("");
  const node = element("div", hot ? "gauge hot" : "gauge");
  node.innerHTML = `<span>${name}</span><b></b>
    <svg viewBox="0 0 ${lastTick || 1} 100" preserveAspectRatio="none" aria-hidden="true">
    <path class="band" d="${shaded}"/><path class="area" d="${area}"/><path class="curve" d="${curve}"/><line y2="100"/></svg>`;
  node.title = meaning;
  node.hidden = !drawn.length;
  node.dataset.index = index;
  seekOnClick(node.querySelector("svg"));
  return node;
}

function bandNames() {
  const names = bands.map(({ first, end, name }) => {
    const label = element("span", "", name);
    Object.assign(label.style, { left: percent(first), width: percent(end - first) });
    return label;
  });
  return element("div", "names", "", ...names);
}

function findingMarks() {
  return all(".finding").map((finding) => {
    const mark = Object.assign(element("a", "mark", "◆"), { href: finding.hash, title: finding.querySelector("p").textContent });
    mark.style.left = percent(tickOf(finding));
    return mark;
  });
}

function drawGauges() {
  const axis = element("div", "axis dim", "", element("span", "", "tick 0"), element("span", "", number(lastTick)));
  one("#gauges").replaceChildren(...run.gauges.map(gauge), element("p", "dim"));
  one("#plot .body").replaceChildren(element("div", "marks", "", ...findingMarks()), bandNames(), ...run.gauges.map(gauge), axis);
  for (const button of all(".span")) button.textContent = wholeRun ? "whole run" : "recent";
}

function showGauges() {
  const { shares, score } = figures(latest(run.moments, place.tick));
  for (const node of all(".gauge")) {
    const share = shares[node.dataset.index];
    node.querySelector("b").textContent = share === null ? "no signal" : (share / 100).toFixed(2);
    for (const end of ["x1", "x2"]) node.querySelector("line").setAttribute(end, place.tick);
  }
  one("#gauges > p").textContent = score === null ? "" : `score ${score > 0 ? "+" : ""}${number(score)}`;
}

