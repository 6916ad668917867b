// Python sends a table with a row for each slider stop. This file looks rows up and moves things;
// it works out no metric. The live_*.js files are its parts.

const panels = new WeakMap();

class Panel {
  constructor(parent) {
    this.range = make("input", { type: "range", min: 0, max: 1, step: "any", ariaLabel: "Decision threshold" });
    this.typed = make("input", { type: "text", inputMode: "decimal", id: "typed", autocomplete: "off" });
    this.ticks = make("div", { className: "ticks", ariaHidden: "true" });
    this.presets = make("div", { className: "presets" });
    this.body = make("div", { className: "body" });
    const label = make("label", { htmlFor: "typed", title: "A row is flagged when its score is at least this." }, "Threshold");
    const controls = make("div", { className: "controls" }, label, this.typed, this.presets);
    this.sliders = new Sliders(this);
    this.layers = new Layers(this);
    const slider = make("div", { className: "slider" }, controls, this.range, this.ticks, this.sliders.root);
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

    // The stops and the charts arrive after this component.
    this.listening = new AbortController();
    document.addEventListener("live-stops", () => this.sliders.markStops(), this.listening);
    document.addEventListener("chart-placed", () => this.layers.attach(), this.listening);
  }

  // Whether Python has yet to answer the last release.
  get isWaiting() {
    return this.serial !== undefined && this.serial !== this.data.serial;
  }

  report(change) {
    this.serial = Date.now() + Math.random();
    this.send("released", { ...change, serial: this.serial });
  }

  receive(sent, send) {
    this.send = send;
    const held = this.threshold;
    const changed = sent.table !== this.data?.table;
    const data = (this.data = { ...(changed ? JSON.parse(sent.table) : this.data), ...sent });
    this.root.classList.toggle("projected", data.large && data.sliders.length > 0);
    if (changed) this.build();
    this.sliders.receive();
    // An answer to an earlier release must not pull the slider back.
    const behind = this.busy || this.isWaiting;
    if (behind && !data.thresholds.includes(held) && !changed) return;
    this.show(this.stopAt(behind ? held : data.threshold));
    this.sliders.markStops();
  }

  value(column) {
    if (this.preview && column in this.preview.columns) return this.preview.columns[column];
    const values = this.data.columns[column];
    return Array.isArray(values) ? values[this.stop] : values;
  }

  // Another fit in the chosen recipe's place, while the weight or the ratio is dragged.
  setPreview(preview) {
    if (!preview && !this.preview) return;
    this.preview = preview;
    this.layers.preview(preview);
    for (const update of this.updates) update();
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
    this.report({ threshold });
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

  build() {
    const { data } = this;
    this.updates = [];
    this.setPreview(null);
    this.ticks.replaceChildren(...data.ticks.map(([at, text]) => make("span", { style: `left: ${100 * at}%` }, text)));
    this.presets.replaceChildren(...data.presets.map((preset) => this.preset(...preset)));
    if (data.presets.some(([, , hint]) => hint)) this.presets.append(make("small", {}, "*chosen on these same rows"));
    this.body.replaceChildren(...new Cards(this).build());
    this.layers.build();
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
}

export default function ({ data, parentElement, setTriggerValue }) {
  if (!panels.has(parentElement)) panels.set(parentElement, new Panel(parentElement));
  const panel = panels.get(parentElement);
  const [now, table] = new TextDecoder().decode(data).split("\n");
  panel.receive({ ...JSON.parse(now), table }, setTriggerValue);
  return () => {
    panel.listening.abort();
    panel.layers.clear();
    panel.root.remove();
    panels.delete(parentElement);
  };
}
