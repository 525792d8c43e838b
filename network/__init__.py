"""The Theano network and its training. `layout` and `parameters` do not load Theano."""
