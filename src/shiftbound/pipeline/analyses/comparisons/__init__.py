"""Earlier theories and statistics that Sicilia et al. compare their bounds with."""
