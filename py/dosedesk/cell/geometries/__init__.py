"""One module per geometry: its request fields, and their conversion to its physics."""
