"""Predict a word property from sentence embeddings by ridge regression."""

from typing import NamedTuple

import numpy as np
lazy from sklearn.linear_model import RidgeCV
lazy from sklearn.model_selection import KFold, cross_val_predict

_PENALTIES = np.logspace(-2, 3, 11)
_FOLD_COUNT = 5


class Prediction(NamedTuple):
    values: np.ndarray
    correlation: float  # Pearson's r of the held-out predictions with the known values
    error: float  # their root mean squared error


def predict_values(vectors: np.ndarray, values: np.ndarray, new_vectors: np.ndarray) -> Prediction:
    """Fit `values` on `vectors`, and predict at `new_vectors` within the range of `values`.

    The accuracy is cross-validated, and each fold selects its own penalty by leave-one-out error.
    """
    vectors = vectors.astype(float)
    model = RidgeCV(_PENALTIES)
    bounds = values.min(), values.max()
    folds = KFold(_FOLD_COUNT, shuffle=True, random_state=0)
    held_out = cross_val_predict(model, vectors, values, cv=folds).clip(*bounds)
    model.fit(vectors, values)
    return Prediction(
        (new_vectors @ model.coef_ + model.intercept_).clip(*bounds),
        float(np.corrcoef(held_out, values)[0, 1]),
        float(np.sqrt(np.mean((held_out - values) ** 2))),
    )
