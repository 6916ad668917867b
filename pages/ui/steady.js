// Streamlit rebuilds a chart whenever it changes, and its place is blank meanwhile. This keeps the old picture
// there until the new one is drawn.

const pictures = new WeakMap();

function steady(place) {
  const chart = place.querySelector("[data-testid=stElementContainer]");
  const drawn = chart?.querySelector(".svg-container");
  const held = place.querySelector(".held-picture");
  if (drawn) pictures.set(place, drawn);
  if (drawn || !chart) {
    held?.remove();
  } else if (!held && pictures.has(place)) {
    const copy = Object.assign(pictures.get(place).cloneNode(true), { className: "held-picture", ariaHidden: "true" });
    place.append(copy);
  }
}

export default function () {
  const look = () => document.querySelectorAll('[class*="st-key-chart-"]').forEach(steady);
  const observer = new MutationObserver(look);
  observer.observe(document.body, { childList: true, subtree: true });
  look();
  return () => observer.disconnect();
}
