"""From texts to tokens, words, terms and their hashes."""
