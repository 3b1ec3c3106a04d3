"""From a file or a request to the text that is worth analysing."""
