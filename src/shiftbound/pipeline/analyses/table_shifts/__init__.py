"""The estimators on natural and made shifts of a table, by the path that a user takes."""
