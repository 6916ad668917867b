// Python sends a table with a row for each slider stop. This file looks rows up and moves things;
// it works out no metric. Text only ever goes in through textContent.

const panels = new WeakMap();

const FORMATS = {
  count: (value) => (typeof value === "string" ? value : Math.round(value).toLocaleString("en-US")),
  // One more digit near the ends, so that a few rows do not read as none or all.
  share: (value) => `${(100 * value).toFixed(Math.abs(value - 0.5) > 0.499 && value % 1 ? (Math.abs(value - 0.5) > 0.4999 ? 4 : 2) : 1)}%`,
  decimal: (value) => value.toFixed(3),
};

const CELLS = { tp: "True positives", fn: "False negatives", fp: "False positives", tn: "True negatives" };

function make(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function attributed(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

class Panel {
  constructor(parent) {
    this.range = make("input", { type: "range", min: 0, max: 1, step: "any", ariaLabel: "Decision threshold" });
    this.typed = make("input", { type: "text", inputMode: "decimal", id: "typed", autocomplete: "off" });
    this.ticks = make("div", { className: "ticks", ariaHidden: "true" });
    this.presets = make("div", { className: "presets" });
    this.body = make("div", { className: "body" });
    const label = make("label", { htmlFor: "typed", title: "A row is flagged when its score is at least this." }, "Threshold");
    const controls = make("div", { className: "controls" }, label, this.typed, this.presets);
    this.amounts = make("div", { className: "amounts" });
    const slider = make("div", { className: "slider" }, controls, this.range, this.ticks, this.amounts);
    this.root = attributed(make("div", { className: "panel" }, slider, this.body), { "data-testid": "live-panel" });
    parent.append(this.root);

    this.range.oninput = () => {
      this.busy = true;
      this.show(this.nearest(this.range.valueAsNumber));
    };
    this.range.onchange = this.range.onpointercancel = () => this.release();
    this.range.onpointerup = () => this.busy && this.release();
    this.range.onkeydown = (event) => this.step(event);
    this.range.onkeyup = this.range.onblur = () => this.busy && this.release();
    this.typed.onchange = () => this.type();
    this.typed.oninput = () => {
      this.typing = true;
      this.typed.setCustomValidity("");
    };
    this.typed.onblur = () => (this.typing = false);

    this.onStops = ({ detail }) => {
      this.stops = detail;
      this.markStops();
    };
    document.addEventListener("live-stops", this.onStops);
    document.dispatchEvent(new CustomEvent("live-stops-wanted"));

    // Charts mount after this component, and again whenever they change.
    this.layers = new Map();
    this.observer = new MutationObserver(() => this.attach());
    this.observer.observe(document.body, { childList: true, subtree: true });
  }

  receive(data, send) {
    this.send = send;
    const held = this.threshold;
    const changed = data.id !== this.data?.id;
    this.data = data;
    this.root.classList.toggle("projected", data.large && data.sliders.length > 0);
    if (changed) this.build();
    this.buildAmounts();
    // An answer to an earlier release must not pull the slider back.
    const behind = this.busy || (this.serial !== undefined && this.serial !== data.serial);
    if (behind && !data.thresholds.includes(held) && !changed) return;
    this.show(this.stopAt(behind ? held : data.threshold));
    this.markStops();
  }

  value(column) {
    if (this.preview && column in this.preview.columns) return this.preview.columns[column];
    const values = this.data.columns[column];
    return Array.isArray(values) ? values[this.stop] : values;
  }

  // The class weight and the sampling ratio. A stop that has been fitted shows at once, and any stop on release.
  buildAmounts() {
    const { sliders, serial } = this.data;
    const names = sliders.map((it) => it.setting).join();
    if (this.amounts.dataset.names !== names) {
      this.amounts.dataset.names = names;
      this.amounts.replaceChildren(...sliders.map((it, at) => this.amount(it.label, at)));
    }
    if (this.held || (this.serial !== undefined && this.serial !== serial)) return;
    this.setPreview(null);
    delete this.root.dataset.weight;
    delete this.root.dataset.ratio;
    sliders.forEach((slider, at) => {
      const range = this.amounts.children[at].querySelector("input");
      range.max = slider.stops.length - 1;
      range.value = slider.stops.indexOf(slider.value);
      this.showAmount(at, slider.value);
    });
    this.markStops();
  }

  amount(label, at) {
    const range = make("input", { type: "range", min: 0, step: 1, ariaLabel: label });
    const release = () => {
      if (!this.held) return;
      const { setting, stops, value } = this.data.sliders[at];
      this.held = false;
      if (stops[range.value] === value && this.serial === (this.data.serial ?? undefined)) return this.setPreview(null);
      this.serial = Date.now() + Math.random();
      this.send("released", { [setting]: stops[range.value], serial: this.serial });
    };
    range.oninput = () => {
      const slider = this.data.sliders[at];
      const preview = this.ready(slider)[range.value];
      this.held = true;
      this.showAmount(at, slider.stops[range.value], Boolean(preview));
      if (preview) this.setPreview(preview);
    };
    range.onkeydown = () => (this.keyed = true);
    range.addEventListener("pointerdown", () => (this.keyed = false));
    range.onchange = () => this.keyed || release();
    range.onkeyup = range.onpointerup = range.onblur = release;
    return make("label", {}, make("span", {}, `${label} `, make("b")), range, make("div", { className: "marks", ariaHidden: "true" }));
  }

  showAmount(at, value, isShown = true) {
    const [holder, { setting, stops }] = [this.amounts.children[at], this.data.sliders[at]];
    const range = holder.querySelector("input");
    range.ariaValueText = holder.querySelector("b").textContent = value;
    range.style.setProperty("--at", stops.indexOf(value) / (stops.length - 1));
    if (isShown) this.root.dataset[setting === "weights" ? "weight" : setting] = value;
  }

  ready(slider) {
    const isCurrent = this.stops?.name === this.data.sides.at(-1).name && this.stops.threshold === this.threshold;
    return (isCurrent && this.stops.ready[slider.setting]) || {};
  }

  markStops() {
    this.data?.sliders.forEach((slider, at) => {
      const ready = this.ready(slider);
      const marks = slider.stops.map((_, stop) => make("i", { className: ready[stop] ? "ready" : "" }));
      this.amounts.children[at]?.querySelector(".marks").replaceChildren(...marks);
    });
  }

  // Another fit in the chosen recipe's place. Its curves are drawn over the charts, whose own are hidden meanwhile.
  setPreview(preview) {
    if (!preview && !this.preview) return;
    this.preview = preview;
    const svg = (tag, attributes) => attributed(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
    for (const [chart, layer] of this.layers) {
      layer.querySelector("svg")?.remove();
      layer.classList.toggle("previewing", Boolean(preview));
      const { xRange, yRange } = this.data.markers.find((it) => it.chart === chart);
      const along = (value, [low, high]) => (value - low) / (high - low);
      const picture = svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" });
      for (const [, colour, [xs, ys]] of preview?.lines.filter(([name]) => name === chart) ?? []) {
        const points = xs.map((x, at) => `${along(x, xRange)},${1 - along(ys[at], yRange ?? [0, 1])}`).join(" ");
        picture.append(svg("polyline", { points, style: `--colour: ${colour}` }));
      }
      if (preview) layer.prepend(picture);
    }
    for (const update of this.updates) update();
  }

  // The chosen recipe's name, which a preview replaces.
  named(name) {
    const node = make("span");
    this.updates.push(() => write(node, this.preview?.name ?? name));
    return node;
  }

  closest(values, wanted) {
    return values.reduce((best, value, at) => (Math.abs(value - wanted) < Math.abs(values[best] - wanted) ? at : best), 0);
  }

  nearest(position) {
    return this.closest(this.data.columns.position, position);
  }

  stopAt(threshold) {
    return this.closest(this.data.thresholds, threshold);
  }

  show(stop) {
    this.stop = stop;
    this.threshold = this.data.thresholds[stop];
    this.root.dataset.threshold = this.range.ariaValueText = this.threshold;
    this.range.value = this.value("position");
    this.range.style.setProperty("--at", this.value("position"));
    if (this.busy || !this.typing) this.typed.value = this.threshold;
    for (const update of this.updates) update();
  }

  release(threshold = this.threshold) {
    if (!this.busy && threshold === this.sent && threshold === this.data.threshold) return;
    this.busy = false;
    this.sent = threshold;
    this.serial = Date.now() + Math.random();
    this.send("released", { threshold, serial: this.serial });
  }

  step(event) {
    const steps = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -25, PageUp: 25, Home: -1e6, End: 1e6 };
    if (!(event.key in steps) || event.altKey) return;
    event.preventDefault();
    this.busy = true;
    this.show(Math.max(0, Math.min(this.data.thresholds.length - 1, this.stop + steps[event.key])));
  }

  type() {
    const text = this.typed.value.trim().replace(",", ".");
    const threshold = text.endsWith("%") ? Number(`${text.slice(0, -1).trim()}e-2`) : Number(text);
    if (text === "" || !(this.data.bounded ? threshold >= 0 && threshold <= 1 : Number.isFinite(threshold))) {
      this.typed.setCustomValidity(this.data.bounded ? "Type a number from 0 to 1." : "Type a number.");
      this.typed.reportValidity();
      return;
    }
    this.typing = false;
    this.threshold = threshold;
    // Any other value needs a row of its own, which Python sends back.
    if (this.data.thresholds.includes(threshold)) this.show(this.stopAt(threshold));
    this.release(threshold);
  }

  // A node that shows a column's value at the current stop.
  live(tag, column, format, properties = {}, missing = "") {
    const node = make(tag, properties);
    this.updates.push(() => {
      const value = this.value(column);
      write(node, value === null ? "undefined" : FORMATS[format](value));
      if (missing) node.title = value === null ? missing : "";
    });
    return node;
  }

  build() {
    const { data } = this;
    this.updates = [];
    this.preview = null;
    this.ticks.replaceChildren(...data.ticks.map(([at, text]) => make("span", { style: `left: ${100 * at}%` }, text)));
    this.presets.replaceChildren(...data.presets.map((preset) => this.preset(...preset)));
    if (data.presets.some(([, , hint]) => hint)) this.presets.append(make("small", {}, "*chosen on these same rows"));
    const words = data.sentence.map((part, at) => (part.column ? this.live("b", part.column, "count") : at ? part : this.named(part)));
    const cards = data.matrices ? [...data.sides.map((side) => this.matrix(side)), this.metrics()] : [this.strip()];
    this.body.replaceChildren(make("p", { className: "sentence" }, ...words), make("div", { className: "cards" }, ...cards));
    this.markers();
  }

  preset(name, threshold, hint) {
    const button = make("button", { title: hint }, name);
    button.onclick = () => {
      this.show(this.stopAt(threshold));
      this.release();
    };
    this.updates.push(() => (button.ariaPressed = this.threshold === threshold));
    return button;
  }

  matrix(side) {
    const cell = (count, share, name) => {
      const number = this.live("b", `${side.id}.${count}`, "count");
      number.dataset.testid = `${side.id === "chosen" ? "count" : "baseline"}-${count}`;
      const node = make("td", { className: count }, make("abbr", { title: CELLS[count] }, count.toUpperCase()), number, make("span", {}, this.live("span", `${side.id}.${share}`, "share"), ` ${name}`));
      this.updates.push(() => node.style.setProperty("--share", this.value(`${side.id}.${share}`)));
      return node;
    };
    const row = (name, ...cells) => make("tr", {}, make("th", { scope: "row", title: name }, make("span", {}, name)), ...cells);
    const [positive, negative] = this.data.classes;
    const heads = ["Actual", "Flagged", "Not flagged"].map((text) => make("th", { scope: "col" }, text));
    const title = make("h3", { title: side.name, className: side.id, style: `--colour: ${side.colour}` }, side.id === "chosen" ? this.named(side.name) : side.name);
    if (`${side.id}.threshold` in this.data.columns) title.append(" at ", this.live("span", `${side.id}.threshold`, "count"));
    const table = make(
      "table",
      { className: "matrix" },
      make("tr", {}, ...heads),
      row(positive, cell("tp", "recall", "found"), cell("fn", "miss_rate", "missed")),
      row(negative, cell("fp", "false_positive_rate", "false alarms"), cell("tn", "specificity", "not flagged")),
    );
    const reason = make("small", { className: "reasons" });
    this.updates.push(() => {
      write(reason, this.data.metrics.find((metric) => this.value(`${side.id}.${metric.id}`) === null)?.undefined ?? "");
    });
    return make("section", {}, title, table, reason);
  }

  metrics() {
    const { sides, metrics } = this.data;
    const heads = sides.map((side) => make("th", { className: side.id, title: side.name, ariaLabel: side.name, style: `--colour: ${side.colour}` }));
    const rows = metrics.map((metric) => {
      const name = make("th", { scope: "row", title: metric.help }, metric.label, make("small", {}, metric.aside));
      const values = sides.map((side) => this.live("td", `${side.id}.${metric.id}`, metric.format, {}, metric.undefined));
      return make("tr", { className: metric.is_extra ? "extra" : "" }, name, ...values, ...(sides.length > 1 ? [this.change(metric)] : []));
    });
    const head = make("tr", {}, make("th", {}, "Pooled, held out"), ...heads, ...(sides.length > 1 ? [make("th", {}, "Change")] : []));
    const table = make("table", { className: "metrics" }, head, ...rows);
    const more = make("button", { className: "more", hidden: !metrics.some((it) => it.is_extra) });
    const showAll = (all) => {
      table.classList.toggle("all", (this.allMetrics = more.ariaExpanded = all));
      more.textContent = all ? "Fewer metrics" : "More metrics";
    };
    more.onclick = () => showAll(!this.allMetrics);
    showAll(Boolean(this.allMetrics));
    return make("section", { className: "wide" }, table, more);
  }

  // The metrics on one line, which leaves room for charts under the slider.
  strip() {
    const { sides, metrics } = this.data;
    const marked = (side) => ({ className: sides.length > 1 ? side.id : "", style: `--colour: ${side.colour}` });
    const values = (metric) => sides.map((side) => this.live("b", `${side.id}.${metric.id}`, metric.format, marked(side), metric.undefined));
    const key = sides.length > 1 ? sides.map((side) => make("span", marked(side), side.name)) : [];
    return make("div", { className: "strip" }, ...key, ...metrics.map((it) => make("span", { title: it.help }, it.label, ...values(it))));
  }

  change(metric) {
    const node = make("td");
    this.updates.push(() => {
      const change = this.value(`change.${metric.id}`);
      const size = change === null ? "" : FORMATS[metric.format](Math.abs(change)).replace("%", "");
      const shows = /[1-9]/.test(size);
      write(node, shows ? `${change > 0 ? "+" : "−"}${size}` : size && "0");
      node.className = !shows ? "" : change * metric.sign > 0 ? "better" : "worse";
    });
    return node;
  }

  markers() {
    this.clear();
    const { l, r, t, b } = this.data.margin;
    const along = (column, [low, high]) => 100 * Math.max(0, Math.min(1, (this.value(column) - low) / (high - low)));
    for (const marker of this.data.markers) {
      if (!this.layers.has(marker.chart)) {
        this.layers.set(marker.chart, make("div", { className: "live-layer", style: `inset: ${t}px ${r}px ${b}px ${l}px` }));
      }
      const className = `live-marker ${marker.y ? "live-dot" : "live-cut"} ${marker.side ?? ""}`;
      const node = make("div", { className, style: `--colour: ${marker.colour}` });
      this.layers.get(marker.chart).append(node);
      this.updates.push(() => {
        node.style.visibility = marker.y && this.value(marker.y) === null ? "hidden" : "";
        node.style.transform = `translate(${along(marker.x, marker.xRange)}%, ${marker.y ? 100 - along(marker.y, marker.yRange) : 0}%)`;
      });
    }
    this.attach();
  }

  attach() {
    for (const [chart, layer] of this.layers) {
      const home = `st-key-chart-${chart}`;
      if (layer.parentElement?.classList.contains(home) && layer.isConnected) continue;
      layer.remove();
      document.getElementsByClassName(home)[0]?.append(layer);
    }
  }

  clear() {
    for (const layer of this.layers.values()) layer.remove();
    this.layers.clear();
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  if (!panels.has(parentElement)) panels.set(parentElement, new Panel(parentElement));
  const panel = panels.get(parentElement);
  panel.receive(data, setTriggerValue);
  return () => {
    panel.observer.disconnect();
    document.removeEventListener("live-stops", panel.onStops);
    panel.clear();
    panel.root.remove();
    panels.delete(parentElement);
  };
}
