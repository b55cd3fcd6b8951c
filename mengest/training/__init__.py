"""Training (§2.3): examples, roll-out and loss, epochs and model selection."""
