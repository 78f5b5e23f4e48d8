"""Events, variables, facts, exact numbers and results: what the other packages talk about."""
