// Tracing a fact or a phrase. The engine has traced every fact already. A phrase is traced here, as Tracer does it.

const MOST_LANES = 300;
const MOST_TURNS_DRAWN = 400;
const HIDDEN_MARKUP = new RegExp(run.markup.hidden, "g");
const SPACING_MARKUP = new RegExp(run.markup.spacing, "gm");
const ONCE_HAD = ["window", "summarised"];
const turnsOf = new Map(run.turns);

const caseless = (text) => text.normalize("NFKC").toLowerCase().toUpperCase().toLowerCase().replaceAll("ς", "σ").normalize("NFKC");
const plain = (text) => caseless(text).replaceAll("’", "'").replace(/(?<=[\p{L}\p{N}])[-_](?=[\p{L}\p{N}])/gu, " ").replace(/\s+/g, " ").trim();
const unescaped = (text) => text.replace(/\\u([0-9a-f]{4})/gi, (_, code) => String.fromCharCode(parseInt(code, 16)));
const asDisplayed = (text) => unescaped(text.replace(HIDDEN_MARKUP, "").replace(SPACING_MARKUP, " "));

/** The hits, and for each agent whether each turn had it and the `seen` that `jamroom trace --json` prints. */
function trace(asked) {
  const fact = run.facts.find((each) => each.id === asked);
  if (fact) return fact;
  const phrase = plain(asked.replace(/^"(.+)"$/s, "$1"));
  if (!phrase) return null;
  const says = (text) => text.toLowerCase().includes(phrase) || plain(text).includes(phrase) || plain(asDisplayed(text)).includes(phrase);
  const hits = messages.flatMap((message, seq) => (says(sourceOf(message).textContent) ? [seq] : []));
  const lines = run.recorded ? run.lines.flatMap(([, text], line) => (says(text) ? [line] : [])) : [];
  return { hits, lanes: run.turns.map(([who]) => phraseLane(who, says, hits, lines)) };
}

function phraseLane(who, says, hits, lines) {
  let turns = turnsOf.get(who);
  const view = new View(who);
  const calls = new Map(run.calls.filter((call) => call.seat === who).map((call) => [call.tick, call]));
  const briefs = run.briefs.map(([tick]) => [tick, briefOf(who, tick).some(says)]);
  let had = turns.map(([tick, period, count]) => {
    const start = view.moveTo(period).windowStart(count);
    const inView = hits.some((seq) => seq < count && !view.cause(seq, start) && !(seq in view.period.cut));
    if (!run.recorded) return inView || says(view.period.summary?.[1] ?? "") || latest(briefs, tick - 1)[1];
    return inView || (calls.get(tick)?.runs ?? []).some(([first, end]) => lines.some((line) => first <= line && line < end));
  });
  // A call in a chat where it was never said counts only if it held it.
  const chats = new Set(hits.map((seq) => run.message_chats[seq]).filter(Boolean));
  const counts = turns.map(([tick], at) => !chats.size || had[at] || chats.has(calls.get(tick)?.chat));
  [turns, had] = [turns, had].map((each) => each.filter((_, at) => counts[at]));
  const seen = {
    first: turns[had.indexOf(true)]?.[0] ?? null,
    at_last_turn: had.at(-1) ?? false,
    cause: had.at(-1) ? null : turns.length ? whyLacked(view, turns.at(-1), hits) : whyLackedWithNoTurn(who, hits),
    briefed: run.recorded ? lines.includes(calls.get(turns[0]?.[0])?.system) : briefs.some(([, yes]) => yes),
  };
  return { who, had, seen, turns };
}

function whyLacked(view, [tick, , count], hits) {
  const before = hits.filter((seq) => tickOf(messages[seq]) < tick);
  if (!before.length) return hits.length ? "said later" : "not said";
  if (before.some((seq) => seq in view.period.cut)) return "cut short";
  const causes = view.causes(count);
  return ONCE_HAD.find((cause) => before.some((seq) => causes[seq] === cause)) ?? (causes[before.at(-1)] || "not sent");
}

function whyLackedWithNoTurn(who, hits) {
  if (run.message_chats.length && hits.length) return "other chat";
  const causes = View.afterTick(who, lastTick).causes(messages.length);
  return hits.length && hits.every((seq) => causes[seq] && !ONCE_HAD.includes(causes[seq])) ? causes[hits.at(-1)] : "no turn";
}

/** The colour and the words, as the terminal has them. */
function verdict({ who, had, seen, turns = turnsOf.get(who) }, said, isFact) {
  if (!seen) return ["dim", `said it ${number(said.length)} ${said.length === 1 ? "time" : "times"}`];
  if (seen.at_last_turn && seen.briefed) return ["good", "knew it from the start"];
  if (seen.at_last_turn) return ["good", `${said[0] < seen.first ? `said it at ${number(said[0])}, ` : ""}had it from ${number(seen.first)}`];
  if (seen.first !== null) {
    if (run.recorded && ["not sent", "other chat"].includes(seen.cause)) {
      return ["warn", `had it at ${number(seen.first)}, but not in its thread at ${number(turns.at(-1)[0])}`];
    }
    const [lostAt] = turns[had.findLastIndex(Boolean) + 1];
    return ["warn", `had it at ${number(seen.first)}, lost it by ${number(lostAt)}: ${seen.cause}`];
  }
  if (said.length) return ["dim", `said it at ${number(said[0])}, and was never handed it`];
  if (seen.cause === "no turn") return ["dim", seen.briefed ? "knew it, and had no turn" : "had no turn"];
  if (seen.cause === "other chat") return ["dim", "served only other chats"];
  if (seen.cause === "summarised") return ["warn", "had a summary in its place"];
  if (seen.cause === "said later") return ["dim", "had no turn after it was said"];
  if (seen.cause === "not said") return isFact ? ["bad", "never had it: nobody said it"] : ["dim", "never had these exact words"];
  return ["bad", `never had it: ${seen.cause}`];
}

function drawLane(lane, hits, isFact) {
  const since = hits.length ? tickOf(messages[hits[0]]) : lastTick;
  const said = hits.filter((seq) => authorOf(seq) === lane.who).map((seq) => tickOf(messages[seq]));
  const turns = lane.turns ?? turnsOf.get(lane.who) ?? [];
  const stride = Math.ceil(turns.length / MOST_TURNS_DRAWN);
  const marks = new Map();
  turns.forEach(([tick], at) => {
    const had = lane.had[at];
    if (at % stride === 0 || had !== lane.had[at - 1]) marks.set(tick, had ? ["●", "good"] : tick > since ? ["✕", "bad"] : ["○", "dim"]);
  });
  for (const tick of said.slice(0, MOST_TURNS_DRAWN)) marks.set(tick, ["◆", "warn"]);
  const links = [...marks].map(([tick, [sign, colour]]) => {
    const link = Object.assign(element("a", `mark ${colour}`, sign), { href: addressOf({ tick, as: lane.seen && lane.who }), title: `tick ${tick}` });
    link.style.left = percent(tick);
    return link;
  });
  return element("div", "lane", "", element("b", "", lane.who), element("small", ...verdict(lane, said, isFact)), element("div", "marks", "", ...links));
}

function showTrace() {
  const result = trace(one("#trace input").value.trim());
  if (!result) return one("#lanes").replaceChildren();
  const { hits, lanes, text } = result;
  const others = [...new Set(hits.map(authorOf))].filter((who) => !turnsOf.has(who)).map((who) => ({ who }));
  const origin = hits.length
    ? `First said by ${authorOf(hits[0])} on tick ${number(tickOf(messages[hits[0]]))}. It is in ${number(hits.length)} of the messages.`
    : "No message holds it word for word.";
  const legend = lanes.length ? "◆ said it  ● a turn with it  ✕ a turn without  ○ before it was said" : "The source does not record who saw what.";
  const drawn = [...lanes, ...others].slice(0, MOST_LANES).map((lane) => drawLane(lane, hits, text !== undefined));
  one("#lanes").replaceChildren(element("p", "fact", text), element("p", "", origin), ...drawn, element("p", "dim legend", legend));
}

function prepareTrace() {
  one("#trace input").oninput = showTrace;
  for (const fact of run.facts) {
    const button = one("#facts").appendChild(Object.assign(element("button", "", fact.id), { title: escaped(fact.text) }));
    button.onclick = () => {
      one("#trace input").value = fact.id;
      showTrace();
    };
  }
}
