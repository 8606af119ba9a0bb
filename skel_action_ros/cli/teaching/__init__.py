"""What the commands that change a model share: prompts, takes and delivery."""
