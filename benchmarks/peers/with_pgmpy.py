"""Loads a BIF file and answers queries by variable elimination, in pgmpy."""

import json
import sys

from pgmpy.inference import VariableElimination
from pgmpy.readwrite import BIFReader

engine = VariableElimination(BIFReader(sys.argv[1]).get_model())
answers = []
with open(sys.argv[2]) as file:
    for name, state, evidence in json.load(file):
        factor = engine.query([name], evidence, show_progress=False)
        answers.append(float(factor.values[factor.state_names[name].index(state)]))
print(answers)
