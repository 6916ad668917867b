"""Driving the app without a browser."""

import html
import json
import re
from pathlib import Path

from streamlit.testing.v1 import AppTest

APP = Path(__file__).parents[2] / "app.py"


def checked(app):
    assert not app.exception, app.exception[0].stack_trace
    return app


def opened(page="lab", **link):
    app = AppTest.from_file(APP, default_timeout=120)
    app.query_params.update(link)
    return checked(app.run()) if page == "lab" else go(app, page)


def go(app, page):
    return checked(app.switch_page(f"pages/{page}.py").run())


def labelled(elements, label):
    return next(element for element in elements if element.label == label)


def upload(app, name, contents):
    return give(go(app, "data"), "upload file", name, contents)


def give(app, key, name, contents):
    uploader = next(it for it in app.file_uploader if it.key.startswith(key))
    return checked(uploader.set_value((name, contents, "text/csv")).run())


def state(app):
    return app.session_state["state"]


def tab(app, key, name):
    app.session_state[key] = name
    return checked(app.run())


def sent_to(app, name):
    return [it.proto.bytes.decode().split("\n") for it in app.get("bidi_component") if it.proto.component_name == name]


def panel(app):
    return next((json.loads(now) | json.loads(table) for now, table in sent_to(app, "live")), None)


def charts(app):
    """Each chart's figure, as JSON."""
    return [spec for _, spec in sent_to(app, "chart")]


def cells(app):
    """The text of every result table's cells, a list for each row."""
    rows = re.findall(r"<tr.*?</tr>", " ".join(it.proto.body for it in app.get("html")))
    return [[html.unescape(it) for it in re.findall(r">([^<]*)</t[hd]>", row)] for row in rows]


def counts(app):
    data = panel(app)
    stop = data["thresholds"].index(data["threshold"])
    return [data["columns"][f"chosen.{name}"][stop] for name in ("tp", "fp", "fn", "tn")]


def expected_counts(run, threshold=0.5):
    return [run.metrics(threshold)[name] for name in ("tp", "fp", "fn", "tn")]


def said(app):
    """All the page's sentences, without Markdown's escapes."""
    elements = (*app.markdown, *app.caption, *app.info, *app.warning, *app.error, *app.success)
    return " ".join(element.value for element in elements).replace("\\", "").replace("\N{WORD JOINER}", "")
