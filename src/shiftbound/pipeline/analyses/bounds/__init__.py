"""PAC-Bayes bounds on a Gibbs predictor's target risk, term by term (Sicilia et al.)."""
