"""The restaurant problem in Lea, exactly."""

import sys

# Lea imports these if they are installed, as they are here for other peers. Alone, it starts far faster.
sys.modules.update(dict.fromkeys(["matplotlib", "numpy", "pandas", "sympy"]))
import lea  # noqa: E402

bad = lea.event("1/2", prob_type="r")
smudge = bad.switch({True: lea.event("3/4", prob_type="r"), False: lea.event("1/3", prob_type="r")})
print([float(lea.P(bad.given(smudge)))])
