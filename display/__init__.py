"""The display: it carries the lecture log to viewers, and serves the students' pages."""
