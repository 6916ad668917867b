import inspect

import pytest

import imbcore
from imbcore import Goal, Recipe, Task
from tests import tables


def test_results_are_short_in_a_terminal_safe_in_a_notebook_and_can_be_drawn():
    frame = tables.mixed().rename(columns={"v3": "<img>"})
    table = imbcore.read_table(
        frame.assign(label=frame.label.map({0: "ok", 1: "<img>bad"})).to_csv(index=False).encode()
    )
    task = imbcore.set_aside(Task.from_table(table), 0.2)
    run, recipe = imbcore.evaluate(task), Recipe("smote")
    results = [imbcore.compare(task, [recipe]), imbcore.decide(task, recipe, Goal()), imbcore.final_curve(task, recipe)]
    for result in (table, task, run, *results):
        assert len(repr(result)) < 200
        assert "<table" in result._repr_html_() and "<img" not in result._repr_html_()
        assert len(result.plot().data[-1].x)
    assert f"{run.curve.roc_auc:.3f}" in run._repr_html_()
    assert len(repr(imbcore.splits(task))) < 400 and len(repr(imbcore.deploy(task, recipe))) < 900


@pytest.mark.parametrize("name", [name for name in imbcore.__all__ if inspect.isfunction(getattr(imbcore, name))])
def test_a_public_function_documents_every_parameter(name):
    function = getattr(imbcore, name)
    documented = function.__doc__.partition("Parameters")[2].partition("Returns")[0]
    assert [it for it in inspect.signature(function).parameters if f"{it} :" not in documented] == []
