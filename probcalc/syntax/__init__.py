"""Text to statements with source spans. Other spellings end here."""
