"""The career: short challenges, from driving a lap to teaching a car."""
