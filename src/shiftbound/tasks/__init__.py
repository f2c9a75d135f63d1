"""What each keyed task does: unpack stored results, call the library, pack the answer."""
