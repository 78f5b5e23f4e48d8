"""Runs statements against a problem: the one door for every front end."""

from probcalc.session.runner import Asked, Runner, Settings

__all__ = ["Asked", "Runner", "Settings"]
