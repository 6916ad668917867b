"""The plain way: an imbalanced-learn pipeline for each recipe, with nothing shared."""

import pandas as pd
from imblearn import combine, over_sampling, under_sampling
from imblearn.pipeline import Pipeline
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)
SAMPLERS = {
    "none": lambda: "passthrough",
    "random_over": lambda: over_sampling.RandomOverSampler(random_state=0),
    "random_under": lambda: under_sampling.RandomUnderSampler(random_state=0),
    "smote": lambda: over_sampling.SMOTE(random_state=0),
    "adasyn": lambda: over_sampling.ADASYN(random_state=0),
    "borderline_smote": lambda: over_sampling.BorderlineSMOTE(random_state=0),
    "tomek": under_sampling.TomekLinks,
    "enn": under_sampling.EditedNearestNeighbours,
    "near_miss": under_sampling.NearMiss,
    "smote_enn": lambda: combine.SMOTEENN(random_state=0),
    "smote_tomek": lambda: combine.SMOTETomek(random_state=0),
}
MODELS = {
    "logistic": lambda weights: LogisticRegression(max_iter=1000, class_weight=weights),
    "forest": lambda weights: RandomForestClassifier(random_state=0, class_weight=weights),
    "boosting": lambda weights: HistGradientBoostingClassifier(random_state=0, class_weight=weights),
}


def pipeline(X: pd.DataFrame, sampler: str = "none", weights: object = None, model: str = "logistic") -> Pipeline:
    numbers = list(X.select_dtypes("number"))
    categories = [name for name in X if name not in numbers and name != "text"]
    scale = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    resample, encode = SAMPLERS[sampler](), "passthrough"
    if "text" in X:
        prepare = make_column_transformer((TfidfVectorizer(), "text"))
    elif categories and sampler == "smote":
        prepare = make_column_transformer((scale, numbers), (OrdinalEncoder(), categories))
        codes = list(range(len(numbers), X.shape[1]))
        resample = over_sampling.SMOTENC(codes, random_state=0)
        encode = make_column_transformer(
            ("passthrough", slice(len(numbers))), (OneHotEncoder(), codes), sparse_threshold=0
        )
    else:
        prepare = make_column_transformer((scale, numbers), (OneHotEncoder(), categories), sparse_threshold=0)
    return Pipeline(
        [("prepare", prepare), ("resample", resample), ("encode", encode), ("model", MODELS[model](weights))]
    )
