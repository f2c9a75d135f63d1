"""The ledger: each number and finding of the two papers, with a verdict."""
