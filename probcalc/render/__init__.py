"""Results to text, JSON, Markdown, LaTeX, HTML and pictures. No mathematics happens here."""
