"""Classifiers of trimmed clips, as scikit-learn estimators."""
