"""Ask a user's model of any kind for its outputs, and leave it as it was."""
