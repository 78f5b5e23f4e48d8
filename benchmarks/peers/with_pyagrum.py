"""Loads a BIF file and answers queries by variable elimination, in pyAgrum."""

import json
import sys

import pyagrum

network = pyagrum.loadBN(sys.argv[1])
answers = []
with open(sys.argv[2]) as file:
    for name, state, evidence in json.load(file):
        engine = pyagrum.VariableElimination(network)
        engine.setEvidence(evidence)
        engine.addTarget(name)
        answers.append(float(engine.posterior(name)[{name: state}]))
print(answers)
