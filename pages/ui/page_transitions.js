// What a reader expects of a page, and Streamlit does not do.

const pictures = new WeakMap();
const watches = new WeakMap();

// A chart is rebuilt whenever it changes, and its place is blank meanwhile. This keeps the old picture there.
function holdPicture(place) {
  const chart = place.querySelector("[data-testid=stElementContainer]");
  const drawn = chart?.querySelector(".svg-container");
  const held = place.querySelector(".held-picture");
  if (drawn) pictures.set(place, drawn);
  if (drawn || !chart) {
    held?.remove();
  } else if (!held && pictures.has(place)) {
    place.append(Object.assign(pictures.get(place).cloneNode(true), { className: "held-picture", ariaHidden: "true" }));
  }
}

// Another page, lesson or step starts at its top, with nothing lying over it.
function arrive() {
  document.querySelector("[data-testid=stMain]").scrollTo(0, 0);
  if (matchMedia("(max-width: 768px)").matches) {
    document.querySelector("[data-testid=stSidebar][data-collapsed=false] [data-testid=stSidebarCollapseButton] button")?.click();
  }
  const heading = document.querySelector("h1");
  if (heading && document.activeElement.matches("body, .st-key-onwards *")) {
    heading.tabIndex = -1;
    heading.focus({ preventScroll: true });
  }
}

export default function ({ data, parentElement }) {
  if (!watches.has(parentElement)) {
    const look = () => document.querySelectorAll('[class*="st-key-chart-"]').forEach(holdPicture);
    watches.set(parentElement, new MutationObserver(look));
    watches.get(parentElement).observe(document.body, { childList: true, subtree: true });
    look();
  }
  // Kept on the document, since this component is itself rebuilt with each page.
  const { dataset } = document.documentElement;
  if (dataset.at && dataset.at !== data.at) arrive();
  dataset.at = data.at;
  return () => {
    watches.get(parentElement)?.disconnect();
    watches.delete(parentElement);
  };
}
