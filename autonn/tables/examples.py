"""Small public tables that come with scikit-learn, and so need no download."""

import pandas as pd

EXAMPLES = {
    "diabetes": "How far diabetes has gone after a year (Efron and others 2004)",
    "tumours": "Whether a breast tumour is malignant (Wolberg, Street and Mangasarian 1995)",
    "wines": "Which of three cultivars a wine is of (Forina and others 1988)",
}


def example(name: str) -> pd.DataFrame:
    """The target is the last column."""
    from sklearn import datasets

    if name == "diabetes":
        frame = datasets.load_diabetes(as_frame=True, scaled=False).frame
        return frame.rename(columns={"target": "progression"})
    load, target = {
        "tumours": (datasets.load_breast_cancer, "diagnosis"),
        "wines": (datasets.load_wine, "cultivar"),
    }[name]
    found = load(as_frame=True)
    return found.data.assign(**{target: found.target_names[found.target]})
