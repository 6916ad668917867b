// What happens once a page is opened: Plotly is fetched, and the reader starts at the top.

async function loadPlotly(address) {
  const app = new URL("../..", document.querySelector("script[src*='static/js/']").src);
  const { body } = await fetch(new URL(address, app));
  const source = await new Response(body.pipeThrough(new DecompressionStream("gzip"))).blob();
  const src = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  await new Promise((onload) => document.head.append(Object.assign(document.createElement("script"), { src, onload })));
  URL.revokeObjectURL(src);
  return globalThis.Plotly; // the name that its script documents
}

function startAtTheTop() {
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

// Streamlit names every menu's arrow "Open", and every number's buttons alike. app.css announces each as it appears.
function nameAfterItsWidget({ animationName, target }) {
  const label = animationName === "unnamed" && target.closest(".stElementContainer")?.querySelector("[data-testid=stWidgetLabel]");
  if (label && !target.ariaLabel.includes(":")) target.ariaLabel += `: ${label.textContent}`;
}

export default function ({ data }) {
  if (!document.plotly) {
    document.addEventListener("animationstart", nameAfterItsWidget);
    document.getAnimations().forEach((it) => nameAfterItsWidget({ animationName: it.animationName, target: it.effect.target }));
    document.plotly = loadPlotly(data.plotly);
    // After a failure, the next run of the page tries again.
    document.plotly.then(() => document.charts?.forEach((it) => it.show()), () => delete document.plotly);
  }
  // Kept on the document, since this component is itself rebuilt with each page.
  const { dataset } = document.documentElement;
  if (dataset.at && dataset.at !== data.at) startAtTheTop();
  dataset.at = data.at;
}
