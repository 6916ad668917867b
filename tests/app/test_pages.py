import pytest

import imbcore
from imbcore import Goal, Recipe, Task, Validation
from pages.ui import jobs
from pages.ui.navigation import PAGES
from tests import tables
from tests.app.driving import charts, checked, counts, expected_counts, go, labelled, opened, panel, said, tab, upload

TABS = {
    "data": ("data tab", ["Columns", "A column by class", "Reading options"]),
    "compare": ("compare tab", ["Differences", "Fold by fold", "Curves", "Tuning", "Would more data help?"]),
    "decide": (
        "decide tab",
        ["Why?", "For whom?", "Final test", "The script", "Score another file"],
    ),
}


def as_csv(frame):
    return frame.to_csv(index=False).encode()


def test_the_app_opens_on_the_lab_with_results_drawn():
    app = opened()
    assert counts(app) == expected_counts(imbcore.evaluate(imbcore.example("fraud"), Recipe("smote")))
    assert len(charts(app)) == 4


@pytest.mark.parametrize("kind", ["missing", "text", "many classes", "categorical", "seven positives"])
def test_every_page_and_tab_works_on_every_kind_of_table(kind):
    app = upload(opened(repeats="2", folds="3"), "t.csv", as_csv(tables.KINDS[kind]()))
    for page in PAGES:
        assert not go(app, page).error
        key, names = TABS.get(page, ("", []))
        for name in names:
            assert not tab(app, key, name).error


def test_an_upload_and_its_settings_follow_the_visitor_across_pages():
    frame = tables.mixed()
    app = go(upload(opened(), "mine.csv", as_csv(frame)), "lab")
    labelled(app.selectbox, "Resampler").select("random_under").run()
    app.button_group(key="weighting").set_value("Custom").run()
    go(go(app, "compare"), "lab")
    assert counts(app) == expected_counts(imbcore.evaluate(Task.from_table(frame), Recipe("random_under", weights=5)))
    assert labelled(app.selectbox, "Resampler").value == "random_under"


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"", "holds no rows"),
        (as_csv(tables.numeric().assign(label=1)), "only one class"),
        (b"\x00\x01\xff" * 50, "bad.csv was not taken"),
    ],
    ids=["empty", "one class", "binary"],
)
def test_a_bad_file_gets_a_message_and_replaces_nothing(contents, message):
    app = upload(upload(opened(), "good.csv", as_csv(tables.numeric())), "bad.csv", contents)
    assert message in said(app)
    assert counts(go(app, "lab")) == expected_counts(imbcore.evaluate(Task.from_table(tables.numeric()), Recipe()))


def test_a_continuous_target_is_refused_and_the_old_one_stays():
    app = opened("data")
    checked(labelled(app.selectbox, "Target").select("amount").run())
    assert "continuous" in said(app)
    assert labelled(app.selectbox, "Target").value == "outcome"


def test_too_few_positives_names_the_mend_and_the_mend_works():
    app = upload(opened(sampler="none"), "few.csv", as_csv(tables.numeric(100, 3)))
    assert "Use 3 folds" in said(app)
    assert "Use 3 folds" in said(go(app, "lab"))
    labelled(go(app, "data").number_input, "Folds").set_value(3).run()
    assert sum(counts(go(app, "lab"))) == 100


def test_an_ambiguous_file_is_settled_by_a_reading_option():
    frame = tables.numeric(60, 20).assign(when=[f"{1 + n % 12:02}/{1 + n % 11:02}/2024" for n in range(60)])
    app = upload(opened(), "dates.csv", as_csv(frame))
    assert "date order" in said(app).lower()
    checked(labelled(app.selectbox, "Date order").select(True).run())
    assert (
        next(iter(app.session_state["state"].workspace.tables.values())).frame["when"][11].strftime("%d %b") == "12 Jan"
    )


def test_a_leak_is_left_out_the_lab_says_so_and_one_click_undoes_it():
    frame = tables.numeric()
    app = upload(opened(), "t.csv", as_csv(frame.assign(refund=frame.label)[["refund", *frame]]))
    assert '"refund" (gives the target away)' in said(go(app, "lab"))
    checked(labelled(go(app, "data").button, "Use anyway").click().run())
    assert counts(go(app, "lab")) == [40, 0, 0, 260]


def test_a_setting_with_no_effect_and_a_model_without_weights_are_said():
    app = opened(sampler="smote", weights="balanced")
    assert "Balanced weights have no effect" in said(app)
    checked(labelled(app.selectbox, "Model").select("knn").run())
    assert "takes no weights, so they were set to none" in said(app)


def test_the_menu_says_why_a_technique_cannot_work():
    assert (
        "Cluster centroids (cannot take free text)"
        in labelled(opened(example="messages").selectbox, "Resampler").options
    )


def test_bad_link_values_fall_back_with_a_note():
    app = opened(sampler="smote", ratio="7", model="oracle", threshold="0.3", target="nope")
    assert '"ratio" and "model" could not be used' in said(app)
    assert counts(app) == expected_counts(imbcore.evaluate(imbcore.example("fraud"), Recipe("smote")), 0.3)


def test_minutes_of_work_asks_first_and_a_sample_stays_labelled():
    app = upload(opened(sampler="none", model="svm"), "large.csv", as_csv(tables.numeric(80_000, 800, 4)))
    assert "may take about" in said(go(app, "lab"))
    assert not charts(app)
    next(it for it in app.button if "stratified sample" in it.label).click()
    checked(labelled(app.selectbox, "Model").select("logistic").run())
    assert "on a stratified sample" in said(go(app, "resampling"))


def test_slow_jobs_show_progress_one_after_another(monkeypatch):
    monkeypatch.setattr(jobs, "QUIET_SECONDS", 0)
    assert sum(counts(opened(example="shapes", rows="777", sampler="smote"))) == 777


def test_decide_follows_the_goal_until_the_visitor_chooses():
    app = opened("decide", goal="cost", miss="30")
    task = imbcore.example("fraud")
    assert panel(app)["threshold"] == imbcore.decide(task, Recipe(), Goal("cost", miss=30)).threshold
    checked(labelled(app.selectbox, "Resampler").select("smote").run())
    assert panel(app)["threshold"] == imbcore.decide(task, Recipe("smote"), Goal("cost", miss=30)).threshold
    assert "The slider is at 0.3 instead" in said(opened("decide", threshold="0.3"))


def test_the_final_set_counts_its_openings_and_knows_when_it_was_set_aside():
    app = go(opened(), "data")
    checked(labelled(app.selectbox, "Final test set").select(0.2).run())
    tab(go(app, "decide"), "decide tab", "Final test")
    assert "after exploring began" in said(app)
    assert "not been opened" in said(app)
    app.session_state["decide tab"] = "Final test"
    checked(next(it for it in app.button if it.label.startswith("Open it")).click().run())
    assert "opened 1 time" in said(app)
    assert "of 30 fraud rows" in said(app)
    assert "before any exploring" in said(tab(opened("decide", final="0.2"), "decide tab", "Final test"))


def test_validation_chosen_on_the_data_page_is_used_in_the_lab():
    app = upload(opened(sampler="none"), "t.csv", as_csv(tables.dated()))
    checked(labelled(app.selectbox, "Validation").select("time").run())
    run = imbcore.evaluate(Task.from_table(tables.dated()), Recipe(), Validation(kind="time", column="when"))
    assert counts(go(app, "lab")) == expected_counts(run)


def test_the_network_page_keeps_runs_and_searches_a_grid():
    app = opened("network", example="shapes", model="network", **{"model.epochs": "3"})
    checked(labelled(app.button, "Keep this run").click().run())
    checked(labelled(app.number_input, "Epochs").set_value(4).run())
    assert "kept 1" in charts(app)[0]
    checked(labelled(app.button, "Search").click().run())
    assert "The best ROC AUC is" in said(app)


def test_a_case_study_that_is_not_here_says_where_to_get_it_and_takes_an_upload(real_file, monkeypatch, tmp_path):
    contents = real_file("framingham.csv").read_bytes()
    monkeypatch.delenv("IMBCORE_DATA_DIR")
    monkeypatch.setattr(imbcore.data.examples, "user_cache_path", lambda _: tmp_path)
    app = opened("learn", lesson="heart")
    assert "on a connected computer" in said(app)
    checked(app.file_uploader[0].set_value(("framingham.csv", contents, "text/csv")).run())
    assert "645 cells are empty" in said(app)


def test_decide_says_when_the_technique_is_no_better_and_one_click_drops_it():
    app = opened("decide", sampler="smote")
    assert "SMOTE is detectably worse than the baseline" in said(app)
    checked(labelled(app.button, "Use the baseline").click().run())
    assert panel(app)["threshold"] == imbcore.decide(imbcore.example("fraud"), Recipe(), Goal()).threshold


def test_compare_hands_its_recommendation_to_decide():
    app = checked(labelled(opened("compare", sampler="smote").button, "Decide on its threshold").click().run())
    assert f"from {imbcore.search(imbcore.example('fraud')).recommended.label}" in said(app)


def test_the_model_menu_finds_the_best_model():
    app = checked(labelled(opened(example="fraud").selectbox, "Model").select("search").run())
    best = imbcore.search(task := imbcore.example("fraud")).recommended
    assert counts(app) == expected_counts(imbcore.evaluate(task, best))


def test_the_lab_tells_what_the_threshold_alone_would_do():
    data, run = panel(opened()), imbcore.evaluate(imbcore.example("fraud"))
    told = {name: values[data["thresholds"].index(0.5)] for name, values in data["columns"].items() if "twin." in name}
    assert expected_counts(run, float(told["twin.threshold"]))[:2] == [told["twin.tp"], told["twin.fp"]]
    assert told["twin.tp"] == counts(opened())[0]
