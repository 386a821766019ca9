"use strict";
// The page's scripts are joined in one, and share these names.

const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const run = JSON.parse(one("#run").textContent);
const lastTick = run.moments.at(-1)[0];
const messages = all("#chat > article");

/** What the address holds. `to` ends the stretch that a finding is about, and `m` is a cited message. */
let place = { tick: lastTick };

const tickOf = (node) => Number(node.dataset.tick);
const number = (value) => value.toLocaleString("en");
const authorOf = (seq) => run.authors[run.author[seq]];
const percent = (tick) => `${(100 * tick) / (lastTick || 1)}%`;
const CONTROL = /[\0-\x08\v\f\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;

/** Writes out control characters and bidi overrides, as the exporter does in the HTML. */
const escaped = (text) => text.replace(CONTROL, (raw) => `\\u${raw.charCodeAt(0).toString(16).padStart(4, "0")}`);

function element(tag, className, text = "", ...children) {
  const node = Object.assign(document.createElement(tag), { className, textContent: escaped(text) });
  node.append(...children);
  return node;
}

