"""What `help TOPIC` says. Each topic's lines run as a script, and a test runs them."""

TOPICS = {
    "facts": """\
H = "has a headache"           # a description
P(H) = 1/10                    # fractions, decimals and percentages are all exact
P(H | F) = 50%                 # | means "given"
P(F and not H) <= 0.02         # and, or, not; = < <= > >= !=
exclusive A, B                 # never together; partition A, B, C means exactly one
population 1000                # then N(H) is a head count""",
    "questions": """\
P(A) = 0.3; P(B) = 0.4
P(A or B) = ?                                # a value, or bounds if the facts leave it open
P(A or B) = ? assuming independent A, B      # for this line only
P(A or B) > 0.3 ?                            # yes, no or depends
consistent ?""",
    "bayes": """\
P(Ill) = 0.01; P(Positive | Ill) = 0.8; P(Positive | not Ill) = 0.1
P(Ill | Positive) = ?          # just ask: the working uses Bayes' rule where it fits
show tree Ill, Positive""",
    "independence": """\
independent A, B, C            # mutually
pairwise independent D, E, F
independent W1, W2 given Spam  # whichever way Spam turns out""",
    "symbols": """\
P(D) = p; P(T | D) = 0.9; P(T | not D) = 0.1
P(D | T) = ?                   # a formula in p
p = ? assuming P(D | T) = 1/2""",
    "variables": """\
Weather in {sunny, cloudy, rainy}
P(Weather) = {0.5, 0.3, 0.2}
P(Weather | not rainy) = ?     # a whole distribution
most likely Weather ?""",
    "tables": """\
counts Sex by Hand             # table ... by ... takes probabilities; table ... given ... conditional ones
          left  right  total
  female  4     ?      48
  male    9     43     ?
end
P(female | left) = ?""",
    "experiments": """\
D1, D2 ~ uniform(1..6)         # also bernoulli, binomial, poisson, geometric and normal
draw M1, M2 from {red: 5, blue: 3} without replacement     # or: from deck
P(D1 + D2 = 7) = ?
let Win = 10 if M1 = M2 else -5
E[Win] = ?                     # also Var[ ] and SD[ ]""",
    "networks": """\
network Rain -> Wet, Sprinkler -> Wet      # or: load "alarm.bif"
P(Wet | Rain and Sprinkler) = 0.99         # tables are ordinary facts
independent Rain, Sprinkler given Wet ?""",
    "data": """\
data                           # or: data "weather.csv"
  Outlook  Play
  sunny    no
  sunny    yes
  rainy    yes
end
P(Play | sunny) = ?
fit naive bayes Play with smoothing 1""",
    "check": """\
P(H) = 1/10; P(F) = 1/40; P(H | F) = 1/2
check P(F | H) = P(H | F) P(F) / P(H) = (1/2)(1/40) / (1/10) = 1/8
tolerance 1%""",
    "show": """\
P(F) = 1/40; P(H | F) = 1/2; P(H) = 1/10
show tree F, H                 # or: show tree F, H of 10000
show table F, H
show venn F, H                 # also: show network""",
}
