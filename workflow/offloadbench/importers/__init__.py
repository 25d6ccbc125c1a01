"""Reads what other tools printed, with the prompts and chatter around it."""
