"""The leaderboard, its uncertainty and its sensitivity to the costs."""
