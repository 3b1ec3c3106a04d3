"""Codebooks: the themes that an analyst has settled on, and the coding of comments with them."""
