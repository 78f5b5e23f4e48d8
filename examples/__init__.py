"""The example scripts, shipped as package data."""
