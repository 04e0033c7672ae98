"""The audit beside cleanlab, on the same 2 % of changed labels. Run it `--with cleanlab`."""

import numpy as np
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

import workbench as wb


def main():
    mnist, rng = wb.load_dataset("mnist").take(slice(0, 10_000)), np.random.default_rng(2)
    labels, changed = mnist.labels.copy(), rng.choice(10_000, 200, replace=False)
    labels[changed] = (labels[changed] + rng.integers(1, 10, 200)) % 10
    rankings = {"audit": [suspect.index for suspect in wb.audit((mnist.samples, labels)).suspects]}
    for model in (
        LogisticRegression(C=0.05, max_iter=300),
        KNeighborsClassifier(12, weights="distance"),
    ):
        chances = cross_val_predict(
            model, mnist.samples.reshape(-1, 784) / 255, labels, method="predict_proba"
        )
        for method in ("self_confidence", "normalized_margin"):
            quality = get_label_quality_scores(labels, chances, method=method)
            rankings[f"cleanlab, {type(model).__name__}, {method}"] = quality.argsort()
    for name, ranking in rankings.items():
        print(f"{name}: {np.isin(ranking[:200], changed).mean():.1%} of the first 200 were changed")


if __name__ == "__main__":
    main()
