"""Gibbs predictors adapted by DANN or by a user's objective, and their bounds."""
