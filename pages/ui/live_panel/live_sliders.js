// The class weight and the sampling ratio. A stop that has been fitted shows at once, and any stop on release.

class Sliders {
  constructor(panel) {
    this.panel = panel;
    this.root = make("div", { className: "amounts" });
  }

  get each() {
    return this.panel.data?.sliders ?? [];
  }

  receive() {
    const { panel, root } = this;
    const names = this.each.map((it) => it.setting).join();
    if (root.dataset.names !== names) {
      root.dataset.names = names;
      root.replaceChildren(...this.each.map((it, at) => this.slider(it.label, at)));
    }
    if (this.held || panel.isWaiting) return;
    panel.setPreview(null);
    delete panel.root.dataset.weight;
    delete panel.root.dataset.ratio;
    this.each.forEach((slider, at) => {
      const range = root.children[at].querySelector("input");
      range.max = slider.stops.length - 1;
      range.value = slider.stops.indexOf(slider.value);
      this.show(at, slider.value);
    });
  }

  slider(label, at) {
    const { panel } = this;
    const range = make("input", { type: "range", min: 0, step: 1, ariaLabel: label });
    const release = () => {
      if (!this.held) return;
      const { setting, stops, value } = this.each[at];
      this.held = false;
      if (stops[range.value] === value && !panel.isWaiting) return panel.setPreview(null);
      panel.report({ [setting]: stops[range.value] });
    };
    range.oninput = () => {
      const preview = this.ready(this.each[at], range.value);
      this.held = true;
      this.show(at, this.each[at].stops[range.value], Boolean(preview));
      if (preview) panel.setPreview(preview);
    };
    range.onkeydown = () => (this.keyed = true);
    range.addEventListener("pointerdown", () => (this.keyed = false));
    range.onchange = () => this.keyed || release();
    range.onkeyup = range.onpointerup = range.onblur = release;
    return make("label", {}, make("span", {}, `${label} `, make("b")), range, make("div", { className: "marks", ariaHidden: "true" }));
  }

  show(at, value, isDrawn = true) {
    const [holder, { setting, stops }] = [this.root.children[at], this.each[at]];
    const range = holder.querySelector("input");
    range.ariaValueText = holder.querySelector("b").textContent = value;
    range.style.setProperty("--at", stops.indexOf(value) / (stops.length - 1));
    if (isDrawn) this.panel.root.dataset[setting === "weights" ? "weight" : setting] = value;
  }

  ready(slider, stop) {
    const { data, threshold } = this.panel;
    return document.stops?.id === data.stopsId && data.threshold === threshold && document.stops.ready[`${slider.setting} ${stop}`];
  }

  markStops() {
    this.each.forEach((slider, at) => {
      const marks = slider.stops.map((_, stop) => make("i", { className: this.ready(slider, stop) ? "ready" : "" }));
      this.root.children[at]?.querySelector(".marks").replaceChildren(...marks);
    });
  }
}
