import re
import runpy
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from imbcore.data.generated import payments
from pages.ui.lesson import lessons
from pages.ui.links import FIELDS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
USE_THE_ADDITIONS = """
from streamlit.testing.v1 import AppTest
from pages.ui.lesson import lessons
from pages.ui.tables import example_task
app = AppTest.from_file("app.py", default_timeout=120)
app.query_params.update(example="shapes", sampler="enn_by_vote", model="extra_trees", lesson="shy-forest")
assert not app.run().exception and not app.error and not app.warning
print([box.format_func(box.value) for box in app.selectbox], app.switch_page("pages/learn.py").run().title[0].value)
lesson = lessons()["shy-forest"]
assert not app.exception and lesson.steps[0].holds(lesson.steps[0].measure(example_task(lesson.view.source)))
"""


def text(name):
    return (ROOT / name).read_text(encoding="utf-8")


def examples(name):
    return re.findall(r"```python\n(.*?)```", text(name), re.DOTALL)


@pytest.mark.parametrize("name", ["README.md", "docs/python.md"])
def test_the_examples_run(name, tmp_path, monkeypatch, capsys):
    payments().to_csv(tmp_path / "payments.csv", index=False)
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples(name)), {})
    assert "With every threshold tuned" in capsys.readouterr().out


def test_a_sampler_a_model_and_a_lesson_each_take_one_file(tmp_path):
    for folder in ("imbcore", "pages"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "app.py", tmp_path)
    for name, entry in zip(("samplers", "models"), examples("docs/architecture.md"), strict=True):
        registry = f"imbcore/techniques/{name}.py"
        added = text(registry).replace("_ENTRIES = (\n", f"_ENTRIES = (\n{textwrap.indent(entry.strip(), '    ')},\n")
        (tmp_path / registry).write_text(added, encoding="utf-8")
    (tmp_path / "pages/lessons/shy_forest.py").write_text(*examples("docs/teaching.md"))
    (tmp_path / "use.py").write_text(USE_THE_ADDITIONS)
    done = subprocess.run([sys.executable, "use.py"], cwd=tmp_path, capture_output=True, text=True)
    assert all(name in done.stdout for name in ("ENN by vote", "Extra trees", "A shy forest")), done.stderr
    assert done.returncode == 0, done.stderr


def test_the_table_of_techniques_is_current():
    assert text("docs/techniques.md") == runpy.run_path(str(ROOT / "docs/techniques.py"))["page"]()


def test_every_link_parameter_and_lesson_is_documented():
    assert [name for name in FIELDS if f"`{name}`" not in text("docs/links.md")] == []
    assert [
        it.id for it in lessons().values() if it.is_case_study and f"`{it.id}`" not in text("docs/teaching.md")
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_example_notebook_runs_and_shows_tables_and_charts(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    notebook = nbformat.read(ROOT / "docs/example.ipynb", 4)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    shown = {kind for cell in notebook.cells for output in cell.get("outputs", []) for kind in output.get("data", {})}
    assert {"text/html", "application/vnd.plotly.v1+json"} <= shown
    assert (tmp_path / "fraud_model/predict.py").exists()
