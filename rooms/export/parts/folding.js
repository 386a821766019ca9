// Long messages are folded. The rest of the text is hidden "until found", so the browser's own find opens it.

const LINE_CHARACTERS = 90;
const FOLDED_LINES = { message: 10, other: 5 };
const LEAST_LINES_HIDDEN = 3;
const BLOCKS = "p, pre > code, ul, ol, li, blockquote, h3, .text";

const linesIn = (text) => text.split("\n").reduce((sum, line) => sum + (Math.ceil(line.length / LINE_CHARACTERS) || 1), 0);

/** The first node beyond so many lines, splitting a text if need be. A table is never split. */
function firstNodeAfter(root, lines) {
  const walker = document.createTreeWalker(root);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const canSplit = node.parentNode.matches(BLOCKS);
    if (lines <= 0 && canSplit) return node;
    if (node.nodeType === Node.TEXT_NODE) {
      for (const line of node.data.matchAll(/[^\n]{0,400}\n|[^\n]{90,400}[.,;] |[^\n]{1,400}/g)) {
        if (lines <= 0 && canSplit) return node.splitText(line.index);
        lines -= line[0].length > 90 ? line[0].length / LINE_CHARACTERS : Number(line[0].endsWith("\n"));
      }
    } else if (node.previousSibling && node.matches("p, pre, ul, ol, li, blockquote, h3, tr") && --lines <= 0 && canSplit) return node;
  }
}

/** Wraps a node and all that follows it, at each level up to `root`. */
function wrapFrom(node, root) {
  for (let parent = node.parentNode; parent !== root.parentNode; node = parent.nextSibling, parent = parent.parentNode) {
    if (!node) continue;
    const range = new Range();
    range.setStartBefore(node);
    range.setEndAfter(parent.lastChild);
    range.surroundContents(element("div", "rest"));
  }
}

function setFolded(message, folded) {
  message.classList.toggle("folded", folded);
  message.querySelector(".unfold").textContent = folded ? "Show all" : "Fold";
  for (const rest of message.querySelectorAll(".rest")) {
    if (folded) rest.setAttribute("hidden", "until-found");
    else rest.removeAttribute("hidden");
  }
}

function prepareFolding(message) {
  const lines = FOLDED_LINES[message.matches(".message") ? "message" : "other"];
  const texts = [...message.querySelectorAll(".text")];
  if (texts.every((text) => linesIn(text.textContent) < lines + LEAST_LINES_HIDDEN)) return;
  for (const text of texts) {
    const node = firstNodeAfter(text, lines);
    if (node) wrapFrom(node, text);
  }
  if (!message.querySelector(".rest")) return;
  const button = element("button", "unfold");
  texts.at(-1).after(button);
  button.onclick = () => {
    const before = message.getBoundingClientRect().top;
    const folding = !message.matches(".folded");
    setFolded(message, folding);
    scrollBy(0, message.getBoundingClientRect().top - (folding ? Math.max(before, topEdge()) : before));
  };
  message.addEventListener("beforematch", () => setFolded(message, false));
  setFolded(message, true);
}
