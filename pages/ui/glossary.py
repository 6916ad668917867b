"""Every term that the app uses. Metrics and techniques come from their registries."""

from imbcore import MODELS, SAMPLERS
from imbcore.metrics import METRICS
from imbcore.techniques.calibration import CALIBRATIONS

IDEAS = {
    "Positive class": "The class that you want to find, usually the rare one.",
    "Prevalence": "The share of rows that are positive.",
    "Score": "A model's output for a row, from 0 to 1. Higher means more likely positive.",
    "Threshold": "A row is flagged when its score is at least this.",
    "Miss": "A positive row that is not flagged: a false negative.",
    "False alarm": "A negative row that is flagged: a false positive.",
    "Confusion matrix": "The counts of right and wrong answers, for each actual class.",
    "Recipe": "A resampler, weights and a model, taken together.",
    "Untouched": "The same model with no resampling and no weights.",
    "Ratio": "Rare rows for each common row after resampling.",
    "Growth factor": "How many times its own size the rare class becomes.",
    "Class weight": "How many times as much a class's errors count in training.",
    "Fold": "A part of the rows that is scored by a model trained on the other parts.",
    "Stratified": "With each class in the same proportion in every fold.",
    "Out-of-fold score": "A row's score from the model that did not train on it.",
    "Pooled": "Worked out over all the folds' rows together, not averaged fold by fold.",
    "Tuned threshold": "The best threshold on the other folds' scores, applied to this fold.",
    "Threshold twin": "The untouched model, at the threshold where it finds as many positives as the recipe.",
    "Leakage": "Anything that lets a model see the answer for a row that it is scored on.",
    "Calibration": "Whether scores are honest: of rows scored 0.3, three in ten should be positive.",
    "Final test set": "Rows that are set aside, and opened once, after every choice is made.",
    "Overfitting": "Learning the training rows' accidents, so that new rows get worse results.",
    "Loss": "What training minimises: for each row, minus the log of the score given to its true class.",
    "Regulariser": "Anything that holds a model back from overfitting, such as a penalty, dropout or early stopping.",
    "Optimiser": "How a network turns its errors into steps. SGD is the plainest; Adam and RMSprop adapt their steps.",
    "Epoch": "One pass of a network's training over all the training rows.",
    "Gain": "The share of positives found by reviewing the top-scoring share of rows.",
    "Lift": "Precision divided by prevalence: how much better than a random pick.",
    "TF-IDF": "Text as numbers: each word's count, scaled down if the word is common everywhere.",
}
GLOSSARY = {
    "Ideas": IDEAS,
    "Metrics": {metric.label: metric.meaning for metric in METRICS.values()},
    "Resamplers": {entry.label: entry.explanation for entry in SAMPLERS.values()},
    "Probability repairs": dict(list(CALIBRATIONS.values())[1:]),
    "Network settings": {option.label: option.help for option in MODELS["network"].options if option.id != "optimiser"},
    "Models": {entry.label: entry.explanation for entry in MODELS.values()},
}
