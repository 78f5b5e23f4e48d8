"""Both bounds for a conjunction of events, given the probabilities of others, by linprog."""

import json
import sys

import numpy as np
from scipy.optimize import linprog

with open(sys.argv[1]) as file:
    job = json.load(file)
worlds = np.arange(2 ** job["events"])


def row(events):
    mask = sum(1 << event for event in events)
    return (worlds & mask == mask).astype(float)


matrix = np.array([row([]), *(row(events) for events, _ in job["facts"])])
values = [1, *(value for _, value in job["facts"])]
print([side * float(linprog(side * row(job["question"]), A_eq=matrix, b_eq=values).fun) for side in (1, -1)])
