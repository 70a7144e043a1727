"""Linear SVMs, trained and tested on disjoint sets of authors.

They use the authors' Gram matrix, which is computed once for all folds and label permutations.
"""

from collections.abc import Iterable

import numpy as np
from scipy import sparse, special

from assocnet.analytics.numerics.intervals import Z95
from assocnet.analytics.numerics.threads import map_in_threads
from assocnet.core.extras import import_optional

SVC = import_optional("sklearn.svm", "profiling").SVC

FOLD_COUNT = 5
_SIGNIFICANCE_LEVEL = 0.05
_MIN_PERMUTATION_COUNT = 19  # the fewest with which a p-value can reach the significance level
_DENSE_BATCH_COLUMNS = 4096
_POSTERIOR_SAMPLE_COUNT = 4000
_MIN_INTERVAL_AUTHORS = 10  # of each label; with fewer, the interval is too narrow


def compute_tfidf(counts: sparse.csr_array) -> tuple[sparse.csc_array, np.ndarray]:
    """Return the tf-idf of the columns that occur in at least two rows, and their indices. No labels are used."""
    document_counts = np.bincount(counts.indices, minlength=counts.shape[1])
    columns = np.flatnonzero(document_counts > 1)
    matrix = counts.tocsc()[:, columns]
    idf = (1 + np.log((1 + counts.shape[0]) / (1 + document_counts[columns]))).astype(np.float32)
    matrix.data = (1 + np.log(matrix.data)) * np.repeat(idf, document_counts[columns])
    return matrix, columns


def compute_gram_matrix(matrices: Iterable[sparse.csc_array], row_count: int) -> np.ndarray:
    """Return the sum of `matrix @ matrix.T`. Columns over 4% full use dense products, which are faster for them."""
    gram_matrix = np.zeros((row_count, row_count), np.float32)
    for matrix in matrices:
        is_dense = np.diff(matrix.indptr) > row_count / 25
        sparse_part = matrix[:, ~is_dense]
        gram_matrix += (sparse_part @ sparse_part.T).toarray()
        dense_columns = np.flatnonzero(is_dense)
        for start in range(0, len(dense_columns), _DENSE_BATCH_COLUMNS):
            dense_part = matrix[:, dense_columns[start : start + _DENSE_BATCH_COLUMNS]].toarray()
            gram_matrix += dense_part @ dense_part.T
    return gram_matrix


def normalise_kernel(gram_matrix: np.ndarray, languages: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the kernel of unit vectors, centred within each language, and each author's scale factor.

    The kernel is scaled to unit variance, so that one SVM parameter C suits all views.
    """
    scale_factors = 1 / np.sqrt(np.maximum(np.diag(gram_matrix), 1e-9)).astype(float)
    cosines = gram_matrix * scale_factors * scale_factors[:, None]
    kernel = centre_by_language(centre_by_language(cosines, languages).T, languages)
    variance = max(np.diag(kernel).mean(), 1e-6)
    return kernel / variance, scale_factors / np.sqrt(variance)


def centre_by_language(values: np.ndarray, languages: np.ndarray) -> np.ndarray:
    """Subtract each language's mean along the first axis, in place, and return `values`."""
    for language in np.unique(languages):
        values[languages == language] -= values[languages == language].mean(axis=0)
    return values


def fit_svm(kernel: np.ndarray, is_positive: np.ndarray) -> tuple[np.ndarray, float]:
    """Return each training author's dual weight, and the decision threshold.

    With far more features than authors, the SVM's intercept assigns every new author to the majority class. This
    threshold is instead the midpoint of the two classes' mean scores, excluding each author's own contribution.
    """
    svm = SVC(kernel="precomputed", class_weight="balanced").fit(kernel, is_positive)
    weights = np.zeros(len(kernel))
    weights[svm.support_] = svm.dual_coef_[0]
    scores = kernel @ weights - np.diag(kernel) * weights
    return weights, (scores[is_positive].mean() + scores[~is_positive].mean()) / 2


def evaluate_classifier(
    kernel: np.ndarray,
    labels: np.ndarray,
    authors: np.ndarray,
    train_rows: np.ndarray,
    test_rows: np.ndarray,
    permutation_count: int,
    seed: int,
) -> dict[str, object]:
    """Return the balanced accuracy on `test_rows`, with its 95% interval and a permutation test.

    If any test author is also in `train_rows`, the test authors are held out in `FOLD_COUNT` stratified folds.
    """
    permutation_count = max(permutation_count, _MIN_PERMUTATION_COUNT)
    fold_count = FOLD_COUNT if np.isin(authors[test_rows], authors[train_rows]).any() else 1
    classes, class_sizes = np.unique(labels[test_rows], return_counts=True)

    def count_correct(run_index: int) -> np.ndarray:
        """Count the correct predictions in each class. Run 0 has the observed labels, and the others permute them."""
        rng = np.random.default_rng([seed, run_index])
        run_labels = labels.copy()
        if run_index:
            for rows in (np.setdiff1d(train_rows, test_rows), test_rows):
                run_labels[rows] = rng.permutation(run_labels[rows])
        stratified_rows = test_rows[np.lexsort((rng.random(len(test_rows)), run_labels[test_rows]))]
        predictions = np.full(len(run_labels), -1)
        for fold in range(min(fold_count, len(test_rows))):
            held_out_rows = stratified_rows[fold::fold_count]
            fit_rows = train_rows[~np.isin(authors[train_rows], authors[held_out_rows])]
            if len(set(run_labels[fit_rows])) > 1:
                predictions[held_out_rows] = _predict_labels(
                    kernel[np.ix_(fit_rows, fit_rows)], run_labels[fit_rows], kernel[np.ix_(held_out_rows, fit_rows)]
                )
        return np.array([np.sum(predictions[run_labels == label] == label) for label in classes])

    correct_counts, *null_counts = map_in_threads(count_correct, range(permutation_count + 1))
    score = np.mean(correct_counts / class_sizes)
    null_scores = np.array([np.mean(counts / class_sizes) for counts in null_counts])
    low = high = np.nan
    if class_sizes.min() >= _MIN_INTERVAL_AUTHORS:
        low, high = _compute_interval(correct_counts, class_sizes, null_scores, seed)
    p_value = (1 + np.sum(null_scores >= score - 1e-12)) / (1 + permutation_count)
    return {
        "score": score,
        "low": np.minimum(low, score),
        "high": np.maximum(high, score),
        "shuffled": null_scores.mean(),
        "p_value": p_value,
        "verdict": "above chance" if p_value <= _SIGNIFICANCE_LEVEL else "at chance",
        "authors": len(test_rows),
    }


def _predict_labels(train_kernel: np.ndarray, train_labels: np.ndarray, test_kernel: np.ndarray) -> np.ndarray:
    """Classify one-versus-rest. Two classes need only one SVM."""
    classes = np.unique(train_labels)

    def score_class(label: int) -> np.ndarray:
        weights, threshold = fit_svm(train_kernel, train_labels == label)
        return test_kernel @ weights - threshold

    if len(classes) == 2:
        scores = score_class(classes[0])
        return classes[np.argmax([scores, -scores], axis=0)]
    return classes[np.argmax([score_class(label) for label in classes], axis=0)]


def _compute_interval(
    correct_counts: np.ndarray, class_sizes: np.ndarray, null_scores: np.ndarray, seed: int
) -> np.ndarray:
    """Return the 95% interval of balanced accuracy, sampled from the Jeffreys posterior of each class's recall.

    Cross-validated predictions are dependent, because each author trains the others' classifiers. The counts are
    therefore divided by a design effect: the variance of `null_scores` over that of independent predictions. Few
    permutations estimate that variance, so the effect is scaled to Student's quantile for their number.
    """
    chance = 1 / len(class_sizes)
    independent_variance = chance * (1 - chance) * np.sum(1 / class_sizes) / len(class_sizes) ** 2
    design_effect = max(null_scores.var(ddof=1) / independent_variance, 1)
    design_effect *= (special.stdtrit(len(null_scores) - 1, 0.975) / Z95) ** 2
    successes, failures = (counts / design_effect + 0.5 for counts in (correct_counts, class_sizes - correct_counts))
    recalls = np.random.default_rng(seed).beta(successes, failures, (_POSTERIOR_SAMPLE_COUNT, len(class_sizes)))
    return np.quantile(recalls.mean(axis=1), [0.025, 0.975])
