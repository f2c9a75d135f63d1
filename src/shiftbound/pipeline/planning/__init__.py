"""What an analysis plans with: samples, fits, rows and outputs."""
