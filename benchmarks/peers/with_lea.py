"""The restaurant problem in Lea, exactly."""

import lea

bad = lea.event("1/2", prob_type="r")
smudge = bad.switch({True: lea.event("3/4", prob_type="r"), False: lea.event("1/3", prob_type="r")})
print([float(lea.P(bad.given(smudge)))])
