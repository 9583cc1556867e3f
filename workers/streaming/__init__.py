"""What to show and when. Nothing here does I/O or knows a model's maths."""
