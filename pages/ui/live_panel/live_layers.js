// Light layers over the Plotly charts: the threshold's markers, and another fit's curves during a drag.

const along = (value, [low, high]) => (value - low) / (high - low);

class Layers {
  constructor(panel) {
    this.panel = panel;
    this.byChart = new Map();
    this.borrowed = [];
  }

  build() {
    const { panel } = this;
    const { l, r, t, b } = panel.data.margin;
    const place = (column, range) => 100 * Math.max(0, Math.min(1, along(panel.value(column), range)));
    this.clear();
    for (const marker of panel.data.markers) {
      if (!this.byChart.has(marker.chart)) {
        const key = ([name, colour, line]) => make("span", { className: "key", style: `--colour: ${colour}; --line: ${line}` }, name);
        const legend = make("div", { className: "live-legend" }, ...(marker.legend ?? []).map(key));
        this.byChart.set(marker.chart, make("div", { className: "live-layer", style: `inset: ${t}px ${r}px ${b}px ${l}px` }, legend));
      }
      const className = `live-marker ${marker.y ? "live-dot" : "live-cut"} ${marker.side ?? ""}`;
      const node = make("div", { className, style: `--colour: ${marker.colour}` });
      this.byChart.get(marker.chart).append(node);
      panel.updates.push(() => {
        node.style.visibility = marker.y && panel.value(marker.y) === null ? "hidden" : "";
        node.style.transform = `translate(${place(marker.x, marker.xRange)}%, ${marker.y ? 100 - place(marker.y, marker.yRange) : 0}%)`;
      });
    }
    this.attach();
  }

  attach() {
    for (const [name, layer] of this.byChart) {
      if (!layer.parentNode) document.charts?.get(name)?.box.append(layer);
    }
  }

  // The charts' own curves are hidden meanwhile. A chart outside the panel gets a whole figure instead.
  preview(preview) {
    const svg = (tag, attributes) => attributed(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
    for (const [chart, layer] of this.byChart) {
      layer.querySelector("svg")?.remove();
      layer.classList.toggle("previewing", Boolean(preview));
      const { xRange, yRange } = this.panel.data.markers.find((it) => it.chart === chart);
      const picture = svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" });
      for (const [, colour, [xs, ys]] of preview?.lines.filter(([name]) => name === chart) ?? []) {
        const points = xs.map((x, at) => `${along(x, xRange)},${1 - along(ys[at], yRange ?? [0, 1])}`).join(" ");
        picture.append(svg("polyline", { points, style: `--colour: ${colour}` }));
      }
      if (preview) layer.prepend(picture);
    }
    this.borrowed = preview ? Object.keys(preview.charts) : this.borrowed;
    for (const name of this.borrowed) document.charts?.get(name)?.show(preview?.charts[name]);
  }

  clear() {
    for (const layer of this.byChart.values()) layer.remove();
    this.byChart.clear();
  }
}
