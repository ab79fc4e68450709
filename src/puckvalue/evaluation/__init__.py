"""Out-of-sample evaluation of the action-value models, player metrics and contract verdicts."""
