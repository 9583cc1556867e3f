"""Workers: they dial in to the mediator and turn its streams into text."""
