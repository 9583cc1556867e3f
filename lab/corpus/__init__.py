"""Speech translation corpora: reading the published ones, and building one from recordings."""
