"""Small worlds as finite Markov decision processes."""
