"""Syntax trees to the model: what each name is, and what each statement says."""
