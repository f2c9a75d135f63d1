"""Label-free divergences between source and target, and how they rank the error gap."""
