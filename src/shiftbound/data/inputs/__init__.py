"""A user's files and frames. The library, the commands and studies all read them through here."""
