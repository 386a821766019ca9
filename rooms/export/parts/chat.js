// The chat as the current viewer sees it, and the reader's place in it.

const rows = all("#chat > *");
const seats = all(".seat");
const opened = new Set(); // hidden messages that the reader has asked to see
const MOST_LAID_OUT = 1000;

const sourceOf = (message) => message.querySelector(".text.source") ?? message.querySelector(".text");
const topEdge = () => Math.max(0, ...all("#top, #view").map((bar) => bar.getBoundingClientRect().bottom));

function gap(seqs, hiddenBy) {
  const counts = new Map();
  for (const seq of seqs) counts.set(hiddenBy[seq], (counts.get(hiddenBy[seq]) ?? 0) + 1);
  const each = [...counts].map(([cause, count]) => (counts.size > 1 ? `${number(count)} ${cause}` : cause));
  const why = [...counts.keys()].map((cause) => WHY_HIDDEN[cause] ?? cause).join("; ");
  const isOpen = opened.has(seqs[0]);
  const button = element("button", "gap", "", element("span", "", `${number(seqs.length)} hidden: ${each.join(", ")}`, element("small", "", why)));
  button.append(element("u", "", isOpen ? "Hide" : "Show"));
  button.setAttribute("aria-expanded", isOpen);
  button.dataset.first = seqs[0];
  button.onclick = () => {
    const before = button.getBoundingClientRect().top;
    for (const seq of seqs) opened[isOpen ? "delete" : "add"](seq);
    showChat();
    const again = one(`.gap[data-first="${seqs[0]}"]`);
    scrollBy(0, again.getBoundingClientRect().top - before);
    again.focus({ preventScroll: true });
  };
  return button;
}

function showChat() {
  const { tick, as: viewer, to } = place;
  const viewing = viewer !== undefined;
  const count = messages.findLastIndex((message) => tickOf(message) <= tick) + 1;
  const view = View.afterTick(viewer, tick);
  const hiddenBy = viewing ? view.causes(count) : [];
  const { cut, summary } = view.period;
  let stretch = [];
  all(".gap, .kept").forEach((line) => line.remove());
  const lastInFull = Math.max(tick, to ?? 0, place.m in messages ? tickOf(messages[place.m]) : 0);
  for (const row of rows) row.classList.toggle("later", tickOf(row) > lastInFull);
  messages.forEach((message, seq) => {
    const cause = hiddenBy[seq];
    message.hidden = viewing && (cause !== "" || seq in cut) && !(cause && opened.has(seq));
    if (seq in cut) message.after(element("p", "kept", `${authorOf(seq)}: ${run.strings[cut[seq]]}`));
    message.classList.toggle("unseen", Boolean(cause));
    message.classList.toggle("now", place.m === undefined ? tickOf(message) === tick : seq === place.m);
    message.classList.toggle("about", tick <= tickOf(message) && tickOf(message) <= to);
    message.classList.toggle("mine", authorOf(seq) === viewer);
    if (cause) stretch.push(seq);
    if (stretch.length && !hiddenBy[seq + 1]) {
      messages[stretch[0]].before(gap(stretch, hiddenBy));
      if (summary && stretch.includes(summary[0] - 1)) messages[stretch[0]].before(element("p", "kept", escaped(`Their summary:\n${summary[1]}`)));
      stretch = [];
    }
  });
  if (!viewing) showLanes(tick, count);
  document.body.classList.toggle("viewing", viewing);
  document.body.classList.toggle("playing", run.players.includes(viewer));
  one("#viewer").selectedIndex = viewers.indexOf(viewer);
  seats.forEach((seat, index) => seat.setAttribute("aria-pressed", viewers[index] === viewer));
  one("#stop").hidden = viewing && tick < lastTick;
  one("#view").hidden = !viewing;
  one("#view b").textContent = escaped(`As ${viewer} sees it after tick ${number(tick)}`);
  one("#view span").textContent = `${number(hiddenBy.filter((cause) => !cause).length)} of ${number(count)} messages`;
  one("#brief").textContent = escaped(briefOf(viewer, tick).filter(Boolean).join("\n"));
}

/** The first message in sight, and how far down the window it is. */
function readingPlace() {
  const edge = topEdge();
  const seq = messages.findIndex((message) => !message.hidden && message.getBoundingClientRect().bottom > edge);
  return seq < 0 || !scrollY ? null : { seq, top: messages[seq].getBoundingClientRect().top };
}

/** On a long page, heights are estimates until the nearby messages are drawn, so the scroll is repeated. */
function scrollTwice(move) {
  move();
  if (messages.length > MOST_LAID_OUT) setTimeout(move, 50);
}

function returnTo(reading) {
  if (!reading) return scrollTo(0, 0);
  const inSight = (message) => !message.hidden;
  const nearest = messages.slice(reading.seq).find(inSight) ?? messages.findLast(inSight);
  const top = nearest === messages[reading.seq] ? reading.top : Math.max(reading.top, topEdge() + 80);
  if (nearest) scrollTwice(() => scrollBy(0, nearest.getBoundingClientRect().top - top));
}

function reveal() {
  const first = place.to === undefined ? undefined : messages.find((message) => !message.hidden && tickOf(message) >= place.tick);
  const message = messages[place.m] ?? first ?? messages.findLast((each) => !each.hidden && tickOf(each) <= place.tick);
  if (!message) return;
  const isTall = first || message.offsetHeight > innerHeight / 2;
  scrollTwice(() => scrollBy(0, message.getBoundingClientRect().top - (isTall ? topEdge() + 40 : (innerHeight - message.offsetHeight) / 2)));
}

/** A link that is copied or opened in a new tab must keep the view too. */
function linkToView(viewer) {
  for (const link of all(".tick")) link.href = addressOf({ tick: tickOf(link.parentNode), as: viewer });
  for (const link of all(".cited")) link.href = addressOf({ as: viewer, m: link.dataset.seq });
  for (const button of all(".aside .asked")) button.parentNode.classList.toggle("mine", run.calls[button.dataset.call].seat === viewer);
}

function prepareChat() {
  document.body.classList.toggle("many", messages.length > MOST_LAID_OUT);
  messages.forEach(prepareFolding);
  for (const button of all("button.raw")) {
    button.onclick = () => button.setAttribute("aria-pressed", button.closest("article").classList.toggle("written"));
  }
}

