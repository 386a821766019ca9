// Following a phrase or a fact: who said it, and who was handed it on each of their turns.

const MOST_LANES = 64;
const MOST_TURNS_DRAWN = 400;

const plain = (text) => shown(text).toLowerCase().replaceAll("’", "'").replace(/(?<=[\p{L}\p{N}])[-_](?=[\p{L}\p{N}])/gu, " ").replace(/\s+/g, " ").trim();

function viewHolds(turn, hits, isHit) {
  const [tick, count, ...view] = turn;
  const { window } = latest(run.sights, tick - 1);
  if (!window) return hits.some((seq) => seq < count && !causeIn(view, seq));
  for (let seq = count - 1, seen = 0; seq >= hits[0] && seen < window; seq--) {
    if (causeIn(view, seq)) continue;
    if (isHit.has(seq)) return true;
    seen++;
  }
  return false;
}

/** Why the last turn lacked it, as far as the messages before that turn show. */
function lacked(who, tick, hits) {
  const before = hits.filter((seq) => tickOf(messages[seq]) < tick);
  if (!before.length) return hits.length ? "said later" : "not said";
  const request = latestRequest(who, tick);
  if (request) return before.some((seq) => seq in request.cut) ? "cut short" : causes(who, tick, before.at(-1) + 1).at(-1) || "not sent";
  const [, , ...view] = new Map(run.turns).get(who).at(-1);
  const each = before.map((seq) => causeIn(view, seq) || "window");
  return each.includes("window") ? "window" : each.at(-1);
}

function trace(asked) {
  const fact = run.facts.find((each) => each.id === asked.trim());
  const phrase = plain(fact?.text ?? asked);
  const says = (text) => plain(text).includes(phrase);
  const hits = fact?.hits ?? messages.flatMap((message, seq) => (says(sourceOf(message).textContent) ? [seq] : []));
  const isHit = new Set(hits);
  const linesHolding = run.requests ? run.lines.flatMap(([, text], at) => (says(text) ? [at] : [])) : [];
  const wasSent = ({ runs }) => runs.some(([first, end]) => linesHolding.some((at) => first <= at && at < end));
  const lanes = run.turns.map(([who, turns]) => {
    const had = run.requests
      ? run.calls.filter((call) => call.seat === who && call.answered && call.runs).map((call) => [call.tick, wasSent(call)])
      : turns.map((turn) => [turn[0], says(briefOf(who, turn[0] - 1)) || viewHolds(turn, hits, isHit)]);
    const [lastTurn, hasIt] = had.at(-1) ?? [];
    return { who, had, first: had.find(([, yes]) => yes)?.[0], cause: hasIt ? null : had.length ? lacked(who, lastTurn, hits) : "no turn" };
  });
  return { hits, lanes };
}

function verdict({ first, cause }) {
  if (!cause) return made("small", "good", `had it from tick ${number(first)}`);
  if (first !== undefined) return made("small", "warn", `had it at tick ${number(first)}, and lost it: ${cause}`);
  if (cause === "no turn" || cause === "said later") return made("small", "dim", `had no turn${cause === "no turn" ? "" : " after it was said"}`);
  return made("small", "bad", `never had it: ${cause}`);
}

function lane(own, hits) {
  const since = hits.length ? tickOf(messages[hits[0]]) : lastTick;
  const stride = Math.ceil((own.had?.length ?? 0) / MOST_TURNS_DRAWN);
  const turns = (own.had ?? []).filter((_, at) => at % stride === 0);
  const marks = turns.map(([tick, had]) => [tick, ...(had ? ["●", "good"] : tick > since ? ["✕", "bad"] : ["○", "dim"])]);
  marks.push(...hits.filter((seq) => authorOf(seq) === own.who).slice(0, MOST_TURNS_DRAWN).map((seq) => [tickOf(messages[seq]), "◆", "warn"]));
  const links = [...new Map(marks.map((mark) => [mark[0], mark])).values()].map(([tick, sign, mood]) => {
    const link = Object.assign(made("a", `mark ${mood}`, sign), { href: addressOf({ tick, as: own.had && own.who }), title: `tick ${tick}` });
    link.style.left = percent(tick);
    return link;
  });
  return made("div", "lane", "", made("b", "", own.who), own.had ? verdict(own) : made("small", "dim", "said it"), made("div", "marks", "", ...links));
}

function showTrace() {
  const asked = one("#trace input").value;
  if (!plain(asked)) return one("#lanes").replaceChildren();
  const { hits, lanes } = trace(asked);
  const others = [...new Set(hits.map(authorOf))].filter((who) => !lanes.some((own) => own.who === who));
  const origin = hits.length
    ? `First said by ${authorOf(hits[0])} at tick ${number(tickOf(messages[hits[0]]))}. It is in ${number(hits.length)} of the messages.`
    : "No message holds it word for word.";
  const legend = lanes.length ? "◆ said it  ● a turn with it  ✕ a turn without  ○ before it was said" : "The source does not record who saw what.";
  const drawn = [...lanes, ...others.map((who) => ({ who }))].slice(0, MOST_LANES).map((own) => lane(own, hits));
  one("#lanes").replaceChildren(made("p", "", origin), ...drawn, made("p", "dim legend", legend));
}

function prepareTrace() {
  one("#trace input").oninput = showTrace;
  for (const fact of run.facts) {
    const button = one("#facts").appendChild(Object.assign(made("button", "", fact.id), { title: shown(fact.text) }));
    button.onclick = () => {
      one("#trace input").value = fact.id;
      showTrace();
    };
  }
}

