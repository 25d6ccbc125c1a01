"""What the user asks for: studies, targets, variants and the lab, validated."""
