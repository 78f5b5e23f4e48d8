"""The restaurant problem in ProbLog."""

from problog import get_evaluatable
from problog.program import PrologString

PROGRAM = r"1/2::bad. 3/4::smudge :- bad. 1/3::smudge :- \+bad. evidence(smudge). query(bad)."
print(list(get_evaluatable().create_from(PrologString(PROGRAM)).evaluate().values()))
