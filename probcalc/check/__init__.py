"""Verdicts on claims and chains of working, and the classic mistakes by name."""
