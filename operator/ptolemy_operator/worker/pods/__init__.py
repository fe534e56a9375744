"""Work pods: what they are made of, what they may reach, and how commands run in them."""
