// Draws a figure that Python made, and redraws it in place when the figure or its room changes.

const GRID = "rgba(134, 140, 150, 0.22)";
const AXIS = { gridcolor: GRID, linecolor: GRID, automargin: true, ticklabelstandoff: 3 };
// app.css swaps this grey for the theme's text colour.
const LOOK = {
  font: { family: "inherit", size: 13, color: "rgb(128, 128, 129)" },
  paper_bgcolor: "rgba(0, 0, 0, 0)",
  plot_bgcolor: "rgba(0, 0, 0, 0)",
  hoverlabel: { bgcolor: "#fff", bordercolor: "#868c96", font: { color: "#1d2129" } },
  xaxis: { ...AXIS, showgrid: false },
  yaxis: AXIS,
};

class Chart {
  constructor(name) {
    this.box = document.createElement("div");
    this.plot = this.box.appendChild(document.createElement("div"));
    this.holder = Object.assign(document.createElement("div"), { className: "chart", role: "img" });
    this.holder.dataset.chart = name;
    this.holder.append(this.box);
    this.order = 0;
    new ResizeObserver(() => this.draw()).observe(this.box);
  }

  show(spec) {
    this.shown = spec ?? this.spec;
    this.frame ||= requestAnimationFrame(() => this.draw());
  }

  async draw() {
    this.frame = 0;
    const Plotly = await document.plotly;
    const size = { width: this.box.clientWidth, height: this.box.clientHeight };
    const wanted = `${size.width} ${size.height} ${this.shown}`;
    if (!Plotly || !size.width || !this.shown || wanted === this.drawn) return;
    this.drawn = wanted;
    const { data, layout } = JSON.parse(this.shown);
    if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false; // A finger must scroll the page.
    const font = { ...LOOK.font, family: getComputedStyle(this.box).fontFamily };
    Plotly.react(this.plot, data, { ...layout, ...size, template: { layout: { ...LOOK, font } } }, { displayModeBar: false });
  }
}

export default function ({ data: sent, parentElement }) {
  const [settings, spec] = new TextDecoder().decode(sent).split("\n");
  const data = JSON.parse(settings);
  // A chart outlives its component, so a page that shifts its place only moves it.
  const charts = (document.charts ??= new Map());
  if (!charts.has(data.name)) charts.set(data.name, new Chart(data.name));
  const chart = charts.get(data.name);
  if (!data.order || data.order >= chart.order) {
    Object.assign(chart, { spec, order: data.order });
    chart.show();
  }
  if (data.about) {
    chart.holder.ariaLabel = data.about;
    chart.holder.style.setProperty("--height", `${data.height}px`);
    if (chart.holder.parentNode !== parentElement) {
      const words = (className, textContent) => (data.caption ? [Object.assign(document.createElement("p"), { className, textContent })] : []);
      parentElement.replaceChildren(...words("chart-title", data.about), chart.holder, ...words("chart-caption", data.caption));
    }
    document.dispatchEvent(new CustomEvent("chart-placed"));
  }
}
