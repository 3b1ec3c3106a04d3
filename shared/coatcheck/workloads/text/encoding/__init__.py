"""What the sentence model makes of a text: its vector and its sentiment."""
