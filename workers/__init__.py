"""Workers: they dial in to the mediator and turn its streams into text."""

import os

# torch reads this as it loads. With huge pages for weights, a model loads in half the time and steps a tenth faster.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
