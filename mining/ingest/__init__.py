"""From sources to new rows: which are new, which repeat a text, and which cannot be used."""
