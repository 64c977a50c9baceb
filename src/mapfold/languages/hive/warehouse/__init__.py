"""Tables that outlive a session: their catalogue, their files, and changing both together."""
