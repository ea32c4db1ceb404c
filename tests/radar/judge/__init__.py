"""Says what an image should hold, in float64, and measures what it does hold."""
