// Who saw what, looked up in the tables from page_views.py, and what each call was sent.

const WHY_HIDDEN = {
  "other desk": "said at a desk where they do not sit",
  private: "sent to others in private",
  "not yet here": "said before they joined",
  "not in the room": "said while they were out of the room",
  window: "older than the latest messages that their view holds",
  "blind round": "withheld until everyone has answered",
  stale: "said since they last polled the room",
  withheld: "held back from them by the room",
  "not linked": "said by someone whom they do not hear",
  "not sent": "left out of their latest request by the program",
  dropped: "sent to them earlier, and left out since",
  summarised: "read by them earlier, and since replaced by a summary",
  "other chat": "said in another of the program's chats",
  "cut short": "sent to them only in part",
  "no call yet": "said before their model was first called",
  "no call since": "said since their model was last called",
  "not recorded": "perhaps sent, in a part of the request that is not on record",
};
const periods = new Map(run.periods);

const latest = (list, tick) => list.findLast(([from]) => from <= tick) ?? list[0];
const briefOf = (who, tick) => new Map(latest(run.briefs, tick)[1]).get(who) ?? [];

/** One participant's view, which moves forward through their periods. */
class View {
  constructor(who) {
    this.periods = periods.get(who) ?? [{ tick: 0, changes: [], window: 0, overrides: {}, cut: {} }];
    this.codes = new Int32Array(messages.length); // 0 is visible, unless the window drops it
    this.index = -1;
  }

  static afterTick(who, tick) {
    const view = new View(who);
    return view.moveTo(view.periods.findLastIndex((period) => period.tick <= tick));
  }

  moveTo(index) {
    while (this.index < index) {
      this.period = this.periods[++this.index];
      for (const [first, end, code] of this.period.changes) this.codes.fill(code, first, end);
    }
    return this;
  }

  /** Why a message is hidden when the window begins at `start`; "" if it is not. */
  cause(seq, start) {
    const { overrides, summary } = this.period;
    const dropped = seq < summary?.[0] ? "summarised" : "window";
    return seq in overrides ? run.strings[overrides[seq]] : run.strings[this.codes[seq]] || (seq < start ? dropped : "");
  }

  /** The first message that the window keeps, when there are `count` messages. */
  windowStart(count) {
    let seq = this.period.window ? count : 0;
    for (let kept = 0; seq > 0 && kept < this.period.window; ) kept += !this.codes[--seq];
    return seq;
  }

  /** Why each of the first `count` messages is hidden, or "" if it is not. */
  causes(count) {
    const start = this.windowStart(count);
    return Array.from({ length: count }, (_, seq) => this.cause(seq, start));
  }
}

const lineNumbers = (call) => (call?.runs ?? []).flatMap(([first, end]) => Array.from({ length: end - first }, (_, at) => first + at));

function showPrompt(index) {
  const call = run.calls[index];
  const previous = run.calls.slice(0, index).findLast((each) => each.seat === call.seat && each.runs);
  const sentBefore = new Set(lineNumbers(previous));
  const lines = lineNumbers(call).map((line) => {
    const [role, text] = run.lines[line];
    return element("div", previous && !sentBefore.has(line) ? "sent new" : "sent", "", element("b", "", role), element("p", "", text));
  });
  const key = previous && call.runs ? `Lines that are new since tick ${number(previous.tick)} are marked.` : "";
  one("#prompt h2 span").textContent = escaped(`What ${call.seat} was sent at tick ${number(call.tick)}`);
  one("#prompt .body").replaceChildren(element("p", "bad", call.error), element("p", "dim", call.about), element("p", "dim", key), ...lines);
  one("#prompt").showModal();
}
