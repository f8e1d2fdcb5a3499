"""Models, runs, and the processes that train and judge them."""
