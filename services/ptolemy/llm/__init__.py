"""How a language model is reached: the port, and the one object that lends a model to an admitted request."""
