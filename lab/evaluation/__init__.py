"""How good a system is: automatic scores, reports, and judgements by people."""
