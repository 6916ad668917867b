// The sentence, the matrices and the metrics. Each cell shows one of Python's columns at the current stop.

const FORMATS = {
  count: (value) => (typeof value === "string" ? value : Math.round(value).toLocaleString("en-US")),
  // One more digit near the ends, so that a few rows do not read as none or all.
  share: (value) => `${(100 * value).toFixed(Math.abs(value - 0.5) > 0.499 && value % 1 ? (Math.abs(value - 0.5) > 0.4999 ? 4 : 2) : 1)}%`,
  decimal: (value) => value.toFixed(3),
};

const CELLS = { tp: "True positives", fn: "False negatives", fp: "False positives", tn: "True negatives" };

class Cards {
  constructor(panel) {
    this.panel = panel;
  }

  build() {
    const { sentence, matrices, sides } = this.panel.data;
    const words = sentence.map((part) => (part.column ? this.live("b", part.column, "count") : part.side ? this.named(part.side) : part));
    const cards = matrices ? [...sides.map((side) => this.matrix(side)), this.metrics()] : [this.strip()];
    return [make("p", { className: "sentence" }, ...words), make("div", { className: "cards" }, ...cards)];
  }

  // A side's name, which a preview replaces.
  named(side) {
    const node = make("span");
    const { name } = this.panel.data.sides.find((it) => it.id === side);
    this.panel.updates.push(() => write(node, this.panel.preview?.names[side] ?? name));
    return node;
  }

  // A node that shows a column's value at the current stop.
  live(tag, column, format, properties = {}, missing = "") {
    const node = make(tag, properties);
    this.panel.updates.push(() => {
      const value = this.panel.value(column);
      write(node, value === null ? "undefined" : FORMATS[format](value));
      if (missing) node.title = value === null ? missing : "";
    });
    return node;
  }

  matrix(side) {
    const cell = (count, share, name) => {
      const number = this.live("b", `${side.id}.${count}`, "count");
      number.dataset.testid = `${side.id === "chosen" ? "count" : "baseline"}-${count}`;
      const node = make("td", { className: count }, make("abbr", { title: CELLS[count] }, count.toUpperCase()), number, make("span", {}, this.live("span", `${side.id}.${share}`, "share"), ` ${name}`));
      this.panel.updates.push(() => node.style.setProperty("--share", this.panel.value(`${side.id}.${share}`)));
      return node;
    };
    const row = (name, ...cells) => make("tr", {}, make("th", { scope: "row", title: name }, make("span", {}, name)), ...cells);
    const [positive, negative] = this.panel.data.classes;
    const heads = ["Actual", "Flagged", "Not flagged"].map((text) => make("th", { scope: "col" }, text));
    const title = make("h2", { title: side.name, className: side.id, style: `--colour: ${side.colour}` }, this.named(side.id));
    if (`${side.id}.threshold` in this.panel.data.columns) title.append(" at ", this.live("span", `${side.id}.threshold`, "count"));
    const table = make(
      "table",
      { className: "matrix" },
      make("tr", {}, ...heads),
      row(positive, cell("tp", "recall", "found"), cell("fn", "miss_rate", "missed")),
      row(negative, cell("fp", "false_positive_rate", "false alarms"), cell("tn", "specificity", "not flagged")),
    );
    const reason = make("small", { className: "reasons" });
    this.panel.updates.push(() => {
      write(reason, this.panel.data.metrics.find((metric) => this.panel.value(`${side.id}.${metric.id}`) === null)?.undefined ?? "");
    });
    return make("section", {}, title, table, reason);
  }

  metrics() {
    const { sides, metrics } = this.panel.data;
    const heads = sides.map((side) => make("th", { className: side.id, title: side.name, style: `--colour: ${side.colour}` }, make("span", { className: "unseen" }, side.name)));
    const rows = metrics.map((metric) => {
      const name = make("th", { scope: "row", title: metric.help }, metric.label, make("small", {}, metric.aside));
      const values = sides.map((side) => this.live("td", `${side.id}.${metric.id}`, metric.format, {}, metric.undefined));
      return make("tr", { className: metric.is_extra ? "extra" : "" }, name, ...values, ...(sides.length > 1 ? [this.change(metric)] : []));
    });
    const head = make("tr", {}, make("th", {}, "Pooled, held out"), ...heads, ...(sides.length > 1 ? [make("th", {}, "Change")] : []));
    const table = make("table", { className: "metrics" }, head, ...rows);
    const more = make("button", { className: "more", hidden: !metrics.some((it) => it.is_extra) });
    const showAll = (all) => {
      table.classList.toggle("all", (this.panel.allMetrics = more.ariaExpanded = all));
      more.textContent = all ? "Fewer metrics" : "More metrics";
    };
    more.onclick = () => showAll(!this.panel.allMetrics);
    showAll(Boolean(this.panel.allMetrics));
    return make("section", { className: "wide" }, table, more);
  }

  // The metrics on one line, which leaves room for charts under the slider.
  strip() {
    const { sides, metrics } = this.panel.data;
    const marked = (side) => ({ className: sides.length > 1 ? side.id : "", style: `--colour: ${side.colour}` });
    const values = (metric) => sides.map((side) => this.live("b", `${side.id}.${metric.id}`, metric.format, marked(side), metric.undefined));
    const key = sides.length > 1 ? sides.map((side) => make("span", marked(side), this.named(side.id))) : [];
    return make("div", { className: "strip" }, ...key, ...metrics.map((it) => make("span", { title: it.help }, it.label, ...values(it))));
  }

  change(metric) {
    const node = make("td");
    this.panel.updates.push(() => {
      const change = this.panel.value(`change.${metric.id}`);
      const size = change === null ? "" : FORMATS[metric.format](Math.abs(change)).replace("%", "");
      const shows = /[1-9]/.test(size);
      write(node, shows ? `${change > 0 ? "+" : "−"}${size}` : size && "0");
      node.className = !shows ? "" : change * metric.sign > 0 ? "better" : "worse";
    });
    return node;
  }
}
