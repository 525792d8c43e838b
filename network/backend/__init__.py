"""Loading Theano, its compile cache, and the ConvPool Op."""
