// Who sees what. The answers are looked up in tables that the engine worked out.

const WHY_HIDDEN = {
  "other desk": "said at a desk where they do not sit",
  private: "sent to others in private",
  "not yet here": "said before they joined",
  window: "older than the latest messages that their view holds",
  "blind round": "withheld until everyone has answered",
  stale: "said since they last polled the room",
  "not sent": "left out of their latest request by the program",
  "cut short": "sent to them only in part",
  "no call yet": "said before their model was first called",
  "no call since": "said since their model was last called",
  "not recorded": "perhaps sent, in a part of the request that is not on record",
};

const latest = (list, tick) => list.findLast((each) => (each.tick ?? each[0]) <= tick) ?? list[0];
const briefOf = (who, tick) => new Map(latest(run.briefs, tick)[1]).get(who) ?? "";
const latestRequest = (who, tick) => new Map(run.requests).get(who)?.findLast((each) => each.tick <= tick);
const causeIn = ([open, veiled, since], seq) => run.causes[seq < since ? open : veiled]?.[run.envelope[seq]] ?? "";

/** Why each of the first `count` messages is hidden from someone after a tick; "" if it is not. */
function causes(who, tick, count) {
  const request = latestRequest(who, tick);
  if (request) {
    const found = Array(count).fill("");
    for (const [start, end, cause] of request.unsent) found.fill(start in request.cut && end === start + 1 ? "" : cause, start, end);
    return found;
  }
  const sight = latest(run.sights, tick);
  const [, ...view] = sight.views.find(([viewer]) => viewer === who) ?? [];
  const found = Array.from({ length: count }, (_, seq) => causeIn(view, seq));
  for (let seq = count - 1, seen = 0; sight.window && seq >= 0; seq--) {
    if (!found[seq] && ++seen > sight.window) found[seq] = "window";
  }
  return found;
}

