"""Naive Bayes with smoothing 1 on a CSV file whose last column is the class; classifies its first row."""

import sys

import pandas
from sklearn.naive_bayes import CategoricalNB

table = pandas.read_csv(sys.argv[1], dtype="category")
codes = table.apply(lambda column: column.cat.codes).to_numpy()
model = CategoricalNB(alpha=1).fit(codes[:, :-1], codes[:, -1])
print([float(model.predict_proba(codes[:1, :-1])[0][codes[0, -1]])])
