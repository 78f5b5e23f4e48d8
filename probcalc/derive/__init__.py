"""Why it is true: the search for a teacher's route, the other kinds of working, and the verifier."""
