"""Makes up pages, and trains the finder's network on them. `train` is the one script to run."""
