"""One module per official data layout."""
