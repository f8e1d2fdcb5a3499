"""DeepRacer's logs: reading them, fitting a car to them, and writing our own."""
