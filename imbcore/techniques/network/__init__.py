"""A small dense neural network in NumPy, with Keras' conventions and scikit-learn's interface."""

from imbcore.techniques.network.estimator import Network, train_together
from imbcore.techniques.network.scoring import Epoch

__all__ = ["Epoch", "Network", "train_together"]
