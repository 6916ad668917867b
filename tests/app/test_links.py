"""Users store links. Every entry in STORED must keep opening its view: add to it, and never change one."""

from urllib.parse import parse_qsl

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from imbcore import MODELS, SAMPLERS, Goal, ReadOptions, Recipe, Validation
from imbcore.data.generated import Shape
from imbcore.data.task import Choices
from imbcore.evaluation.network_training import NetworkGrid
from imbcore.evaluation.study import Study
from imbcore.values import Frozen
from pages.ui.lesson import lessons
from pages.ui.links import FIELDS, decode, encode
from pages.ui.view import UPLOAD, Source, View

STORED = {
    "example=fraud": View(),
    "example=fraud&sampler=smote&ratio=0.5&weights=2&model=logistic&threshold=0.3": View(
        recipe=Recipe("smote", 0.5, 2), threshold=0.3
    ),
    "lesson=accuracy-trap": View(lesson="accuracy-trap"),
    "lesson=oil&step=3&large=1": View(lesson="oil", step=3, large=True),
    "sampler=random_both&grow=3&ratio=0.5&weights=balanced&twin=1": View(
        recipe=Recipe("random_both", 0.5, "balanced", grow=3), twin=True
    ),
    "sampler=near_miss&sampler.version=3&model=network&model.layers=16,4&model.early_stopping=1&model.l2=0.001": View(
        recipe=Recipe(
            "near_miss",
            sampler_options={"version": 3},
            model="network",
            model_options={"layers": (16, 4), "early_stopping": True, "l2": 0.001},
        )
    ),
    'example=wine&weights={"class_2":4}&calibration=prior&positive=class_0&one_vs_rest=1': View(
        Source("wine", choices=Choices(positive="class_0", one_vs_rest=True)),
        Recipe(weights={"class_2": 4}, calibration="prior"),
    ),
    "sampler=smote&tune=ratio&tune_for=mcc&weight_column=amount": View(
        recipe=Recipe("smote", tune="ratio", tune_for="mcc", weight_column="amount")
    ),
    "example=shapes&shape=circles&rows=500&prevalence=0.02&overlap=0.1&label_noise=0.2&x=y&y=x": View(
        Source("shapes", Shape("circles", 500, 0.02, 0.1, 0.2)), x="y", y="x"
    ),
    'target=channel&kinds={"amount":"ignored"}&fill=constant&fill_value=-1&copies_together=0&keep_conflicts=0': View(
        Source(
            choices=Choices(
                "channel",
                kinds=Frozen({"amount": "ignored"}),
                fill="constant",
                fill_value=-1,
                copies_together=False,
                keep_conflicts=False,
            )
        )
    ),
    "example=sms&stop_words=1&lemmatise=1&validation=split&test_share=0.2&seed=1&sample=1000": View(
        Source("sms", choices=Choices(stop_words=True, lemmatise=True), sample=1000),
        plan=Validation(seed=1, kind="split", test_share=0.2),
    ),
    "validation=group&column=merchant&folds=3&repeats=2&final=0.2&final_validation=group&final_column=merchant": View(
        Source(final_share=0.2, final_plan=Validation(kind="group", column="merchant")),
        plan=Validation(3, 2, kind="group", column="merchant"),
    ),
    "samplers=enn,adasyn&weightings=&models=tree,forest&crossed=1&tuned=1&metric=f_beta&beta=3": View(
        study=Study(("enn", "adasyn"), (), ("tree", "forest"), True, True), goal=Goal("f_beta", beta=3)
    ),
    "goal=cost&miss=50&alarm=2&miss_column=amount&alarm_column=km_from_home&floor=0.9&k=10&share=0.01": View(
        goal=Goal("cost", 0.9, 10, 0.01, miss=50, alarm=2, miss_column="amount", alarm_column="km_from_home")
    ),
    'relabel={"NA":null}&final=0.2&final_seed=2&final_task=target%3Dchannel&threshold=0.1&threshold_from=compare': View(
        Source(
            choices=Choices(relabel=Frozen({"NA": None})),
            final_share=0.2,
            final_plan=Validation(seed=2),
            final_choices=Choices("channel"),
        ),
        threshold=0.1,
        threshold_from="compare",
    ),
    "final_file=1&separator=%3B&decimal=,&header_row=2&encoding=cp932&sheet=B&day_first=1": View(
        Source(
            final_file=True,
            options=ReadOptions(separator=";", decimal=",", header_row=2, encoding="cp932", sheet="B", day_first=True),
        )
    ),
    "population_prevalence=0.003&score_column=amount&threshold=250": View(
        Source(choices=Choices(population_prevalence=0.003)), Recipe(score_column="amount"), threshold=250
    ),
    "added=sampler%3Denn|weights%3D2&batch_sizes=8,16&epoch_counts=5&optimisers=adam": View(
        study=Study(added=(Recipe("enn"), Recipe(weights=2))),
        grid=NetworkGrid(batch_sizes=(8, 16), epochs=(5,), optimisers=("adam",)),
    ),
}
OPTIONS = [
    f"{owner}.{it.id}"
    for owner, known in (("sampler", SAMPLERS), ("model", MODELS))
    for entry in known.values()
    for it in entry.options
]
VALUES = st.one_of(
    st.text(max_size=12),
    st.floats().map(repr),
    st.integers().map(str),
    st.sampled_from(
        [
            *SAMPLERS,
            *MODELS,
            "0",
            "1",
            "0.5",
            "2",
            "group",
            "time",
            "ratio",
            "cost",
            "{}",
            '{"a":null}',
            '{"a":[1]}',
            "[" * 5000,
            "9" * 400,
        ]
    ),
)


def params_of(link):
    return dict(parse_qsl(link, keep_blank_values=True))


@pytest.mark.parametrize("link", STORED)
def test_a_stored_link_opens_its_view(link):
    assert decode(params_of(link)) == (STORED[link], [])


def test_the_stored_links_use_every_name():
    assert FIELDS.keys() <= {name for link in STORED for name in params_of(link)}


@pytest.mark.parametrize("view", [*STORED.values(), *(lesson.view for lesson in lessons().values())], ids=lambda _: "")
def test_a_view_survives_its_own_link(view):
    assert decode(encode(view)) == (view, [])


@settings(max_examples=400)
@given(st.dictionaries(st.sampled_from([*FIELDS, *OPTIONS]), VALUES, max_size=8))
def test_any_link_gives_a_view_whose_own_link_is_clean(params):
    view, refused = decode(params)
    assert set(refused) <= params.keys()
    assert decode(encode(view))[1] == []


def test_an_uploads_column_and_class_names_stay_out_of_the_link():
    choices = Choices("secret", "secret", Frozen({"secret": "ignored"}))
    recipe = Recipe("smote", weights={"secret": 2}, weight_column="secret")
    view = View(
        Source(UPLOAD, choices=choices),
        recipe,
        Validation(kind="group", column="secret"),
        Goal(miss_column="secret"),
        x="secret",
    )
    assert encode(view) == {"example": "upload", "sampler": "smote"}
