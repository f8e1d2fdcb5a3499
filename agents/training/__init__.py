"""The process that drives the fleet, calls the reward and feeds the learner."""
