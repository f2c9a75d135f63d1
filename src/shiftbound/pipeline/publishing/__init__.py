"""The study's folder: results under friendly names, beside whatever the user keeps there."""
