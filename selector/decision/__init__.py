"""From scores to actions: calibration, blending, the rule and its tuning."""
