"""Files, in and out: text, BIF networks and tables of data."""
