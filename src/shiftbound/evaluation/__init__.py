"""A user's own model, predictions and files, checked and turned into evidence."""
