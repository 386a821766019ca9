// Lanes: beside each message, a mark for each agent that says whether it has the message at the chosen tick.

const MOST_SEPARATE_LANES = 12; // with more agents they fold to a count
const MOST_COUNTED_AGENTS = 200;
const MARK_OF_CAUSE = { "": "has", "cut short": "part", summarised: "part", window: "had", dropped: "had" };
const MARK_WORDS = { has: "has", part: "has part of", had: "no longer has", lacks: "does not have" };

const laneAgents = run.turns.length > 1 && run.turns.length <= MOST_COUNTED_AGENTS ? run.turns.map(([who]) => who) : [];
const lanesAreCounted = laneAgents.length > MOST_SEPARATE_LANES;
const laneColours = laneAgents.map((who) => all(".seat")[run.viewers.indexOf(who) + 1].classList[1]);
const nearSight = new Set(); // the messages whose lanes are kept up to date
let causesOf = () => []; // why each agent lacks a message at the chosen tick; none for a later message

const seqOf = (message) => Number(message.id.slice(1));
const markOf = (cause) => MARK_OF_CAUSE[cause] ?? "lacks";
const isHeld = (cause) => ["has", "part"].includes(markOf(cause));

function drawLanes(message) {
  const seq = seqOf(message);
  const causes = causesOf(seq);
  const lanes = message.querySelector(".lanes");
  const drawn = causes.join("|");
  if (lanes.drawn === drawn) return;
  lanes.drawn = drawn;
  if (lanesAreCounted && causes.length) {
    const having = causes.filter(isHeld).length;
    return lanes.replaceChildren(element("i", having < causes.length ? "count short" : "count", `${having}/${causes.length}`));
  }
  const mark = (cause, lane) => element("i", `${markOf(cause)} ${laneColours[lane]}${laneAgents[lane] === authorOf(seq) ? " wrote" : ""}`);
  lanes.replaceChildren(...causes.map(mark));
}

function showLanes(tick, count) {
  const lookUps = laneAgents.map((who) => {
    const view = View.afterTick(who, tick);
    const start = view.windowStart(count);
    return (seq) => (seq in view.period.cut ? "cut short" : view.cause(seq, start));
  });
  causesOf = (seq) => (seq < count ? lookUps.map((causeOf) => causeOf(seq)) : []);
  nearSight.forEach(drawLanes);
  one("#cause").hidden = true;
}

function explainMark(mark) {
  const seq = seqOf(mark.closest("article"));
  const causes = causesOf(seq);
  if (lanesAreCounted) {
    const lacking = laneAgents.flatMap((who, lane) => (isHeld(causes[lane]) ? [] : `${who}: ${causes[lane]}`));
    const more = lacking.length > MOST_SEPARATE_LANES ? `; and ${lacking.length - MOST_SEPARATE_LANES} more` : "";
    return lacking.length ? `Without this message: ${lacking.slice(0, MOST_SEPARATE_LANES).join("; ")}${more}.` : "Every agent has this message.";
  }
  const lane = [...mark.parentNode.children].indexOf(mark);
  const [who, cause] = [laneAgents[lane], causes[lane]];
  const why = cause && `: ${cause}${cause in WHY_HIDDEN ? ` (${WHY_HIDDEN[cause]})` : ""}`;
  return `${who} ${who === authorOf(seq) ? "wrote and " : ""}${MARK_WORDS[markOf(cause)]} this message${why}.`;
}

function pointAt({ target }) {
  const tip = one("#cause");
  tip.hidden = !target.matches?.(".lanes i");
  if (tip.hidden) return;
  tip.textContent = escaped(explainMark(target));
  const { left, top, bottom } = target.getBoundingClientRect();
  tip.style.left = `${Math.max(8, Math.min(left, document.documentElement.clientWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${scrollY + (top > innerHeight / 2 ? top - tip.offsetHeight - 4 : bottom + 4)}px`;
}

function laneKey() {
  if (lanesAreCounted) return [element("span", "", "Beside each message: how many agents have it at this tick")];
  const names = laneAgents.flatMap((who, lane) => [" ", element("b", laneColours[lane], who)]);
  const meanings = { "has wrote": "wrote it", has: "has it", part: "has part", had: "had it", lacks: "lacks it" };
  const marks = Object.entries(meanings).map(([mark, meaning]) => element("span", "", "", element("i", mark), meaning));
  return [element("span", "", "Lanes:", ...names), ...marks];
}

function prepareLanes() {
  if (!laneAgents.length) return;
  document.body.classList.add("laned");
  document.body.style.setProperty("--lanes", lanesAreCounted ? 4 : laneAgents.length);
  one("#lane-key").append(...laneKey());
  const watcher = new IntersectionObserver((changes) => {
    for (const { target, isIntersecting } of changes) {
      nearSight[isIntersecting ? "add" : "delete"](target);
      if (isIntersecting) drawLanes(target);
    }
  }, { rootMargin: "100%" });
  for (const message of messages) {
    message.prepend(element("span", "lanes"));
    if (messages.length > MOST_LAID_OUT) watcher.observe(message);
    else nearSight.add(message);
  }
  for (const kind of ["pointerover", "click"]) document.addEventListener(kind, pointAt);
}

