"""What the user's files say of machines, targets and variants, validated."""
