"use strict";

const all = (selector) => [...document.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const everyCard = all("article");
const sides = { A: all("article[data-side=A]"), B: all("article[data-side=B]") };
const pages = byId("pages");
let selected = null;
let tour = null; // The bar or reason whose chunks `n` visits.

function select(card, { scroll = true, focus = true } = {}) {
  if (!card) return;
  selected?.removeAttribute("aria-current");
  selected?.setAttribute("tabindex", "-1");
  selected = card;
  card.setAttribute("aria-current", "true");
  card.setAttribute("tabindex", "0");
  if (focus) card.focus({ preventScroll: true });
  if (scroll) card.scrollIntoView({ block: "start" });
  const record = JSON.parse(card.dataset.record);
  const { metadata, ...fields } = record;
  const lines = [...Object.entries(fields), ...Object.entries(metadata)];
  byId("record").textContent = lines.map(([key, value]) => `${key}: ${JSON.stringify(value)}`).join("\n");
  if (pages) showOnPage(card, record.pages[0]);
}

function showOnPage(card, number) {
  pages.dataset.showing = card.dataset.side;
  for (const box of all("rect.selected")) box.classList.remove("selected");
  const boxes = all(`rect[data-chunk=${card.id}]`);
  for (const box of boxes) {
    box.classList.add("selected");
    box.parentNode.append(box); // On top, as chunks cut from one paragraph share its box.
  }
  const page = byId(`page${number}`);
  const target = boxes[0] ?? page;
  if (!target) return;
  const view = pages.getBoundingClientRect();
  const { top, bottom } = target.getBoundingClientRect();
  if (top < view.top || bottom > view.bottom) pages.scrollTop += top - view.top - view.height / 5;
}

function step(distance) {
  const cards = sides[selected.dataset.side];
  select(cards[cards.indexOf(selected) + distance]);
}

function changeSide(letter) {
  const index = everyCard.indexOf(selected);
  const last = letter === "B" && selected.nextElementSibling?.style.gridRowStart === selected.style.gridRowStart;
  const earlier = everyCard.slice(0, index + (last ? 2 : 1));
  if (letter !== selected.dataset.side) select(earlier.findLast((card) => card.dataset.side === letter));
}

function visitNext(options) {
  if (!tour) return;
  const { cut, least, most } = tour.dataset;
  const belongs = ({ dataset }) => (cut ? dataset.cut === cut : +dataset.tokens >= least && +dataset.tokens <= most);
  const stops = sides[tour.closest(".summary").dataset.side].filter(belongs);
  const isAhead = (card) => selected.compareDocumentPosition(card) & Node.DOCUMENT_POSITION_FOLLOWING;
  select(stops.find(isAhead) ?? stops[0], options);
}

function toggleExtras() {
  byId("extras").setAttribute("aria-pressed", document.body.classList.toggle("own-only"));
  select(selected, { focus: false });
}

function toggleTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

const keys = {
  j: () => step(1),
  k: () => step(-1),
  Home: () => select(sides[selected.dataset.side].at(0)),
  End: () => select(sides[selected.dataset.side].at(-1)),
  ArrowLeft: () => changeSide("A"),
  ArrowRight: () => changeSide("B"),
  n: visitNext,
  o: toggleExtras,
  t: toggleTheme,
};

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.shiftKey || !Object.hasOwn(keys, event.key)) return;
  if (!selected && event.key !== "t") return;
  event.preventDefault();
  keys[event.key]();
});

addEventListener("click", ({ target }) => {
  const button = target.closest(".summary button");
  if (button) {
    tour?.classList.remove("touring");
    tour = button;
    tour.classList.add("touring");
    visitNext({ focus: false });
  } else if (target.dataset.chunk) {
    select(byId(target.dataset.chunk));
  } else {
    select(target.closest("article"), { scroll: false });
  }
});

byId("extras").onclick = toggleExtras;
byId("theme").onclick = toggleTheme;
if (sides.B.length) for (const details of all(".selector")) details.open = false;
const linked = everyCard.find((card) => `#${card.id}` === location.hash);
select(linked ?? everyCard[0], { scroll: Boolean(linked) });
