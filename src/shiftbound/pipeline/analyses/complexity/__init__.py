"""How the encoder's complexity moves DANN's target error (Chuang et al.)."""
