"""What the reports of several analyses share."""
