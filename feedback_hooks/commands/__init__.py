"""Arguments in, text out. A command's flags stand beside its handler, which calls the API and returns an Outcome."""
