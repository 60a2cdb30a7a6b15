"""The built-in models as plain arrays and documented formats, which outlive library upgrades."""
