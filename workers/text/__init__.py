"""The text worker: punctuation and case, written forms, and the spelling of a lecture's terms."""
