"""A lecture's own terms: picked from its material, read from its glossary, and found in its text."""
