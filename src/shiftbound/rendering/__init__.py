"""Tables, figures and pages. Nothing here knows what they show."""
