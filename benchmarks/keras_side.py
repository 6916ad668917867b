"""Time Keras on the 8-8-1 network, in an environment of its own that has keras and jax.

Usage: python keras_side.py ROWS.npz BATCH EPOCHS OPTIMISER STEPS_PER_EXECUTION

ROWS.npz holds X, y, X_val and y_val. Prints one JSON line: `seconds` for the whole fit, compiling
included, `epoch_seconds` for the median epoch after the first (null if there is only one), and the
last epoch's `val_loss`. Times are wall-clock, and include scoring the validation rows after each epoch.
"""

import argparse
import json
import os
import time

import numpy as np


def main() -> None:
    parser = argparse.ArgumentParser(description="Time Keras on the 8-8-1 network.")
    parser.add_argument("rows")
    parser.add_argument("batch", type=int)
    parser.add_argument("epochs", type=int)
    parser.add_argument("optimiser", choices=["adam", "rmsprop", "sgd"])
    parser.add_argument("steps_per_execution", type=int)
    arguments = parser.parse_args()

    os.environ["KERAS_BACKEND"] = "jax"  # Keras reads this as it is imported.
    import keras

    with np.load(arguments.rows) as rows:
        X, y, X_val, y_val = (rows[name].astype(np.float32) for name in ("X", "y", "X_val", "y_val"))
    keras.utils.set_random_seed(0)
    hidden = [keras.layers.Dense(8, activation="relu") for _ in range(2)]
    model = keras.Sequential([keras.Input(X.shape[1:]), *hidden, keras.layers.Dense(1, activation="sigmoid")])
    model.compile(
        optimizer=keras.optimizers.get({"class_name": arguments.optimiser, "config": {"learning_rate": 0.001}}),
        loss="binary_crossentropy",
        steps_per_execution=arguments.steps_per_execution,
    )

    epoch_ends: list[float] = []
    clock = keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: epoch_ends.append(time.perf_counter()))
    start = time.perf_counter()
    history = model.fit(
        X,
        y,
        batch_size=arguments.batch,
        epochs=arguments.epochs,
        validation_data=(X_val, y_val),
        # Imbalance Explorer scores these rows in one pass, so Keras may too.
        validation_batch_size=len(X_val),
        callbacks=[clock],
        verbose=0,
    )
    figures = {
        "seconds": time.perf_counter() - start,
        "epoch_seconds": float(np.median(np.diff(epoch_ends))) if len(epoch_ends) > 1 else None,
        "val_loss": float(history.history["val_loss"][-1]),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
