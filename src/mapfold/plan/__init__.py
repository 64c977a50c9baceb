"""What a job means, and the stages that it is cut into. Nothing here runs anything."""
